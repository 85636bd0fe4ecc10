#include "runtime/server_answers.hpp"

#include <fmt/core.h>

#include <utility>

#include "db/stored_ranges.hpp"
#include "db/winner_index.hpp"
#include "kernels/notation.hpp"
#include "kernels/versions.hpp"
#include "os/hash.hpp"
#include "wire/json.hpp"

namespace clsweep {
namespace {

constexpr std::size_t max_wanted = 4096;
constexpr std::size_t max_questions_a_round = 256;
constexpr std::uint64_t max_list_bytes = 64 << 20;
constexpr std::uintmax_t max_saved_bytes = 256 << 20;
constexpr unsigned unknown_target = 404;  // until a report of misses has described it
constexpr unsigned unknown_route = 404;

// What a daemon without that route would say. It cannot tell which families have failed.
constexpr std::string_view no_ranges = R"({"ranges":[],"trusted":[]})";

// Where its parts are kept, and then where those with another value of const are.
std::vector<Problem> places_of_parts(const Problem& problem) {
  std::vector<Problem> places = with_each_constant(with_sizes(problem, {1, 1, 1, 1}));
  std::ranges::stable_partition(
      places, [&](const Problem& place) { return constant_of(place) == constant_of(problem); });
  return places;
}

// Without the keys that only allow something, which the first release's daemon refuses.
Problem plainest(const Problem& problem) { return with_wide_sums(without_constant(problem)); }

}  // namespace

ServerAnswers::ServerAnswers(const Settings& settings, std::string target,
                             std::atomic<std::int64_t>& edition)
    : settings_(settings),
      target_(std::move(target)),
      kernels_(to_string(versions_of(built_in_families()))),
      edition_(edition),
      shelf_(max_saved_bytes) {
  load(list_of_problems_);
  load(list_of_ranges_);
}

fs::path ServerAnswers::saved(const std::string& problem) const {
  return cache_entry(settings_.cache, "answers",
                     fmt::format("{} {} {}", settings_.server.url, target_, problem));
}

// A list is saved after a line with its ETag.
void ServerAnswers::load(Polled& list) try {
  const auto entry = read_cache_entry(saved(list.saved_as));
  if (!entry) return;
  const std::size_t line_end = entry->find('\n');
  const std::string_view body = std::string_view(*entry).substr(line_end + 1);
  (this->*list.take)(body);
  list.etag = entry->substr(0, line_end);
  list.hash = hash_of(body);
} catch (const InputError& error) {
  settings_.log(fmt::format("the saved answers are not used: {}", error.what()));
}

std::vector<Choice> ServerAnswers::answer_in(const std::string& body, const Problem& problem) const
    try {
  if (body.empty()) return {};
  const json::value result = parse_json(body);
  const JsonFields fields(result);
  const Problem answered = without_constant(parse_problem(fields.text("problem")));
  const bool is_same = answered == without_constant(problem);
  if (fields.text("target") != target_ || (!is_same && answered != plainest(problem)))
    throw InputError("it is for another problem or target");
  std::vector<Choice> choices = choices_from(result);
  for (Choice& choice : choices) {
    if (!is_same) choice.match = std::max(choice.match, Match::nearest);
  }
  return choices;
} catch (const InputError& error) {
  settings_.log(fmt::format("the server's answer is not used: {}", error.what()));
  return {};
}

void ServerAnswers::take_problems(std::string_view body) {
  const json::value results = parse_json(body);
  if (!results.is_array()) throw InputError("the results are not a list");
  decltype(problems_) problems;
  for (const json::value& result : results.get_array()) {
    const JsonFields fields(result);
    if (fields.text("target") != target_) throw InputError("a result is for another target");
    if (const auto problem = known_problem(fields.text("problem")))
      problems[*problem] = choices_from(result);
  }
  const std::lock_guard lock(mutex_);
  problems_.swap(problems);
}

void ServerAnswers::take_ranges(std::string_view body) {
  const json::value reply = parse_json(body);
  decltype(parts_) parts;
  for (const json::value& result : JsonFields(reply).list("ranges")) {
    const JsonFields fields(result);
    if (fields.text("target") != target_) throw InputError("a range is for another target");
    if (const auto range = known_range(fields.text("problem"))) {
      std::ranges::move(parts_from(result),
                        std::back_inserter(parts[places_of_parts(range->largest).front()]));
    }
  }
  std::set<std::string> trusted;
  for (const json::value& name : JsonFields(reply).list("trusted")) {
    if (name.is_string()) trusted.emplace(name.get_string());
  }
  const std::lock_guard lock(mutex_);
  parts_.swap(parts);
  trusted_ = std::move(trusted);
}

std::vector<Choice> ServerAnswers::winners_of_a_twin(const Problem& problem) const {
  for (const Problem& twin : with_each_constant(problem)) {
    if (const auto listed = problems_.find(twin); listed != problems_.end()) return listed->second;
  }
  return {};
}

// In the order of db/ranking.cpp.
std::vector<Choice> ServerAnswers::tuned_choices(const Problem& problem) const {
  if (const auto own = problems_.find(problem); own != problems_.end()) return own->second;
  if (auto twins = winners_of_a_twin(problem); !twins.empty())
    return constant_of(problem) ? std::vector<Choice>() : twins;
  std::vector<Choice> found;
  for (const Problem& place : parts_.empty() ? std::vector<Problem>() : places_of_parts(problem)) {
    if (!parts_.contains(place)) continue;
    for (const auto& [sizes, choice] : parts_.at(place)) {
      if (choice.is_tuned() && sizes.holds(sizes_of(problem))) found.push_back(choice);
    }
  }
  return found;
}

ServerAnswers::Found ServerAnswers::look_up(const Problem& problem) {
  const std::lock_guard lock(mutex_);
  if (wanted_.size() >= max_wanted && !wanted_.contains(problem)) wanted_.clear();
  const auto [entry, is_new] = wanted_.try_emplace(problem);
  if (is_new) entry->second.body = read_cache_entry(saved(to_string(problem))).value_or("");
  if (auto tuned = tuned_choices(problem); !tuned.empty()) return {std::move(tuned), false};
  if (auto answer = answer_in(entry->second.body, problem); !answer.empty())
    return {std::move(answer), is_new};
  std::vector<Choice> lent = winners_of_a_twin(problem);
  for (Choice& choice : lent) choice.match = std::max(choice.match, Match::nearest);
  return {std::move(lent), is_new};
}

bool ServerAnswers::is_tuned(const Problem& problem) const {
  const std::lock_guard lock(mutex_);
  return !tuned_choices(problem).empty();
}

void ServerAnswers::add_to(Lineup& lineup) const {
  const Box all{{1, 1, 1, 1}, sizes_of(lineup.largest)};
  const Problem form = form_of(lineup.largest);
  const std::lock_guard lock(mutex_);
  std::vector<Problem> smaller;
  for (const auto& [problem, choices] : problems_) {
    if (all.holds(sizes_of(problem)) && form_of(problem) == form) smaller.push_back(problem);
  }
  std::vector<Stretch> stretches;
  for (const Problem& problem : likely_calls(lineup.largest, std::move(smaller))) {
    const bool is_own = problems_.contains(problem) || !constant_of(problem);
    Choice choice = (is_own ? tuned_choices(problem) : winners_of_a_twin(problem)).front();
    if (!is_own) choice.match = Match::nearest;
    stretches.push_back({Range::of(problem).box(), std::move(choice)});
  }
  for (const Problem& place : places_of_parts(lineup.largest)) {
    if (!parts_.contains(place)) continue;
    for (const auto& [sizes, choice] : parts_.at(place)) {
      if (const auto shared = sizes.shared_with(all)) stretches.push_back({*shared, choice});
    }
  }
  // The server wins a tie.
  lineup.stretches.insert(lineup.stretches.begin(), stretches.begin(), stretches.end());
  std::ranges::stable_sort(lineup.stretches, {},
                           [](const Stretch& stretch) { return stretch.choice.match; });
  std::erase_if(lineup.trusted,
                [&](const std::string& name) { return trusted_ && !trusted_->contains(name); });
}

void ServerAnswers::fetch_wanted(const Get& get) {
  std::vector<Problem> questions;
  std::unique_lock lock(mutex_);
  for (auto& [problem, wanted] : wanted_) {
    if (wanted.asked || questions.size() == max_questions_a_round) continue;
    wanted.asked = !tuned_choices(problem).empty();
    if (!wanted.asked) questions.push_back(problem);
  }
  lock.unlock();

  const auto ask = [&](const Problem& problem) {
    return get(
        {.path = "/v1/configs",
         .query = {{"device", target_}, {"problem", to_string(problem)}, {"kernels", kernels_}}});
  };
  for (const Problem& problem : questions) {
    HttpReply reply = ask(problem);
    if (reply.status == unknown_key && plainest(problem) != problem) reply = ask(plainest(problem));
    if (reply.status == unknown_target) return;
    const bool is_sound = reply.status == 200 && !answer_in(reply.body, problem).empty();
    lock.lock();
    Wanted& wanted = wanted_[problem];
    wanted.asked = true;
    const bool has_changed = is_sound && std::exchange(wanted.body, reply.body) != reply.body;
    lock.unlock();
    if (!has_changed) continue;
    ++edition_;
    shelf_.write(saved(to_string(problem)), reply.body);
  }
}

HttpReply ServerAnswers::fetch(Polled& list, const Get& get) {
  HttpReply reply = get({.path = list.path,
                         .query = {{"device", target_}, {"kernels", kernels_}},
                         .if_none_match = list.etag,
                         .max_reply_bytes = max_list_bytes});
  if (&list == &list_of_ranges_ && reply.status == unknown_route)
    reply = {.status = 200, .body = std::string(no_ranges)};
  if (reply.status == 304 || reply.status == unknown_target) return {.status = reply.status};
  if (reply.status != 200) throw std::runtime_error(fmt::format("status {}", reply.status));
  if (const std::string hash = hash_of(reply.body); hash != list.hash) {
    (this->*list.take)(reply.body);
    ++edition_;
    list.hash = hash;
    shelf_.write(saved(list.saved_as), reply.etag + '\n' + reply.body);
    ask_again();  // A new winner may be the nearest to a problem that is not listed.
  }
  list.etag = reply.etag;
  return reply;
}

std::size_t ServerAnswers::fetch_lists(const Get& get) try {
  const HttpReply problems = fetch(list_of_problems_, get);
  if (problems.status == unknown_target) return 0;
  return problems.body.size() + fetch(list_of_ranges_, get).body.size();
} catch (const std::runtime_error&) {
  ask_again();  // Its other answers may have been as bad.
  throw;
}

void ServerAnswers::ask_again() {
  const std::lock_guard lock(mutex_);
  for (auto& entry : wanted_) entry.second.asked = false;
}

}  // namespace clsweep
