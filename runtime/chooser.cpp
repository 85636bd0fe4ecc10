#include "runtime/chooser.hpp"

#include <fmt/core.h>

#include "db/ranking.hpp"
#include "kernels/notation.hpp"
#include "os/clock.hpp"
#include "os/system.hpp"
#include "wire/json.hpp"

namespace clsweep {
namespace {

// After a failure, so that an application with many shapes waits for a dead server only once.
constexpr double server_rest_seconds = 30;
constexpr std::size_t max_known_problems = 4096;

// The server may be of another release, with other kernels.
bool can_run(const Choice& choice, const Device& device, const Problem& problem) {
  const Family* family = find_family(built_in_families(), choice.family);
  if (family == nullptr || family->hash() != choice.family_hash) return false;
  const auto answer = family->offer(problem, device);
  const auto* offer = std::get_if<Offer>(&answer);
  return offer != nullptr && !offer->space.objection(choice.config);
}

}  // namespace

Settings Settings::from_environment() {
  return {.server = {os::environment("CLSWEEP_SERVER").value_or(""),
                     os::environment("CLSWEEP_TOKEN").value_or("")},
          .database = default_database(),
          .cache = cache_folder(),
          .verbose = os::environment("CLSWEEP_VERBOSE").value_or("0") != "0"};
}

void Settings::log(const std::string& line) const {
  if (verbose) std::fputs(("clsweep: " + line + "\n").c_str(), stderr);
}

std::vector<Choice> Chooser::choices(const Device& device, const Problem& problem) {
  const std::lock_guard lock(mutex_);
  const std::pair key{device.target, problem};
  if (const auto found = known_.find(key); found != known_.end()) return found->second;

  std::vector<Choice> best = from_server(device, problem);
  std::erase_if(best, [&](const Choice& choice) { return !can_run(choice, device, problem); });
  if (best.empty() || best.front().match != Match::exact) {
    // Lists are not mixed: each leaves out the configs that its source knows to have failed.
    std::vector<Choice> local = from_database(device, problem);
    if (best.empty() || local.front().match < best.front().match) best = std::move(local);
  }
  if (known_.size() >= max_known_problems) known_.clear();
  return known_[key] = best;
}

void Chooser::forget(const Device& device, const Problem& problem) {
  const std::lock_guard lock(mutex_);
  known_.erase({device.target, problem});
  server_rests_until_ = 0;
}

std::vector<Choice> Chooser::from_server(const Device& device, const Problem& problem) {
  if (settings_.server.url.empty()) return {};
  const std::string text = to_string(problem);
  const fs::path saved =
      cache_entry(settings_.cache, "answers",
                  fmt::format("{} {} {}", settings_.server.url, device.target, text));
  try {
    if (now() >= server_rests_until_) {
      const HttpReply reply =
          http_get(settings_.server, "/v1/configs", {{"device", device.target}, {"problem", text}},
                   settings_.server_timeout_seconds);
      if (reply.status != 200) throw std::runtime_error(fmt::format("status {}", reply.status));
      auto answer = choices_from(parse_json(reply.body));
      write_cache_entry(saved, reply.body);
      return answer;
    }
  } catch (const std::runtime_error& error) {
    server_rests_until_ = now() + server_rest_seconds;
    settings_.log(fmt::format("no answer from the server: {}", error.what()));
  }
  const auto body = read_cache_entry(saved);
  return body ? choices_from(parse_json(*body)) : std::vector<Choice>();
}

std::vector<Choice> Chooser::from_database(const Device& device, const Problem& problem) const {
  const auto ranked = [&](const Store& store) {
    return rank(store, built_in_families(), device, problem).choices;
  };
  try {
    if (!settings_.database.empty()) return ranked(Store::for_reading(settings_.database));
  } catch (const Declined&) {
    throw;
  } catch (const std::runtime_error& error) {
    settings_.log(fmt::format("the database is not used: {}", error.what()));
  }
  return ranked(Store::empty());
}

}  // namespace clsweep
