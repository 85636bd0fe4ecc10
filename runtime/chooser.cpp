#include "runtime/chooser.hpp"

#include <fmt/core.h>

#include "db/lending.hpp"
#include "db/ranking.hpp"

namespace clsweep {
namespace {

constexpr std::size_t max_known_problems = 4096;

// The lower, the better.
auto closeness(const Choice& choice) { return std::pair(choice.match, !choice.is_tuned()); }

// So that a call is served even if none of the server's configs accepts it. A sound list ends with
// a config that accepts every call, and then these are never reached.
void add_other_defaults(std::vector<Choice>& choices, const Device& device,
                        const Problem& problem) {
  for (const auto& [family, offer] : offers_for(built_in_families(), problem, device)) {
    if (family->portable() && std::ranges::count(choices, family->name(), &Choice::family) == 0) {
      choices.push_back({family->name(), family->hash(), offer.default_config});
    }
  }
}

}  // namespace

Chooser::Chooser(Settings settings, std::function<void()> on_answers)
    : settings_(std::move(settings)), database_(settings_.database) {
  if (!settings_.server.url.empty()) {
    link_ = std::make_shared<ServerLink>(settings_, std::move(on_answers));
  }
  if (!settings_.record.empty()) recorder_ = std::make_shared<Recorder>(settings_.record);
}

std::vector<Choice> Chooser::choices(const Device& device, const Problem& problem) {
  std::vector<Choice> closest = closest_choices(device, problem);
  if (closest.front().match == Match::by_default &&
      flops(problem) < settings_.flops_worth_a_build) {
    std::ranges::stable_partition(closest,
                                  [](const Choice& choice) { return choice.family == "naive"; });
  }
  return closest;
}

std::vector<Choice> Chooser::closest_choices(const Device& device, const Problem& problem) {
  std::vector<Choice> served;
  for (const Choice& given : link_ ? link_->choices(device, problem) : std::vector<Choice>()) {
    if (auto choice = adopted(given, device, problem)) served.push_back(std::move(*choice));
  }
  if (served.empty() || served.front().match != Match::exact) {
    // Lists are not mixed: each leaves out the configs that its source knows to have failed.
    std::vector<Choice> local = local_choices(device, problem);
    if (served.empty() || closeness(local.front()) < closeness(served.front())) return local;
  }
  add_other_defaults(served, device, problem);
  return served;
}

Lineup Chooser::lineup(const Device& device, const Problem& largest) {
  const std::vector<Choice> own = choices(device, largest);
  Lineup lineup;
  read_database([&](const Store& store) {
    lineup = lineup_for(store, built_in_families(), device, largest, own);
  });
  if (link_) link_->answers_for(device).add_to(lineup);
  return lineup;
}

void Chooser::forget(const Device& device, const Problem& problem) {
  const std::lock_guard lock(mutex_);
  local_.erase({device.target, problem});
}

std::vector<Choice> Chooser::local_choices(const Device& device, const Problem& problem) {
  const std::pair key{device.target, problem};
  std::unique_lock lock(mutex_);
  if (const auto found = local_.find(key); found != local_.end()) return found->second;
  lock.unlock();
  std::vector<Choice> choices;
  read_database([&](const Store& store) {
    choices = rank(store, built_in_families(), device, problem).choices;
  });
  lock.lock();
  if (local_.size() >= max_known_problems) local_.clear();
  return local_[key] = std::move(choices);
}

void Chooser::read_database(const std::function<void(const Store&)>& work) try {
  const std::lock_guard lock(database_mutex_);
  database_.read(work);
} catch (const Declined&) {
  throw;
} catch (const std::runtime_error& error) {
  settings_.log(fmt::format("the database is not used: {}", error.what()));
  work(Store::empty());
}

}  // namespace clsweep
