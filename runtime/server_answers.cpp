#include "runtime/server_answers.hpp"

#include <fmt/core.h>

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

}  // namespace

ServerAnswers::ServerAnswers(const Settings& settings, std::string target,
                             std::atomic<std::int64_t>& edition)
    : settings_(settings),
      target_(std::move(target)),
      kernels_(to_string(versions_of(built_in_families()))),
      edition_(edition),
      shelf_(max_saved_bytes) {
  const auto entry = read_cache_entry(saved(""));
  if (!entry) return;
  try {
    const std::size_t line_end = entry->find('\n');
    const std::string_view body = std::string_view(*entry).substr(line_end + 1);
    list_ = list_in(body);
    list_etag_ = entry->substr(0, line_end);
    list_hash_ = hash_of(body);
  } catch (const InputError& error) {
    settings_.log(fmt::format("the saved answers are not used: {}", error.what()));
  }
}

// The list lies where the answer to no problem would, after a line with its ETag.
fs::path ServerAnswers::saved(const std::string& problem) const {
  return cache_entry(settings_.cache, "answers",
                     fmt::format("{} {} {}", settings_.server.url, target_, problem));
}

std::vector<Choice> ServerAnswers::answer_in(const std::string& body,
                                             const std::string& problem) const try {
  if (body.empty()) return {};
  const json::value result = parse_json(body);
  const JsonFields fields(result);
  if (fields.text("target") != target_ || fields.text("problem") != problem) {
    throw InputError("it is for another problem or target");
  }
  return choices_from(result);
} catch (const InputError& error) {
  settings_.log(fmt::format("the server's answer is not used: {}", error.what()));
  return {};
}

ServerAnswers::List ServerAnswers::list_in(std::string_view body) const {
  const json::value results = parse_json(body);
  if (!results.is_array()) throw InputError("the results are not a list");
  List list;
  for (const json::value& result : results.get_array()) {
    const JsonFields fields(result);
    if (fields.text("target") != target_) throw InputError("a result is for another target");
    list[fields.text("problem")] = choices_from(result);
  }
  return list;
}

ServerAnswers::Found ServerAnswers::look_up(const Problem& problem) {
  const std::string text = to_string(problem);
  const std::lock_guard lock(mutex_);
  if (wanted_.size() >= max_wanted && !wanted_.contains(text)) wanted_.clear();
  const auto [entry, is_new] = wanted_.try_emplace(text);
  if (is_new) entry->second.body = read_cache_entry(saved(text)).value_or("");
  if (const auto listed = list_.find(text); listed != list_.end()) return {listed->second, false};
  return {answer_in(entry->second.body, text), is_new};
}

bool ServerAnswers::is_tuned(const std::string& problem) const {
  const std::lock_guard lock(mutex_);
  return list_.contains(problem);
}

void ServerAnswers::fetch_wanted(const Get& get) {
  std::vector<std::string> questions;
  std::unique_lock lock(mutex_);
  for (const auto& [problem, wanted] : wanted_) {
    if (!wanted.asked && !list_.contains(problem) && questions.size() < max_questions_a_round) {
      questions.push_back(problem);
    }
  }
  lock.unlock();

  for (const std::string& problem : questions) {
    const HttpReply reply =
        get({.path = "/v1/configs",
             .query = {{"device", target_}, {"problem", problem}, {"kernels", kernels_}}});
    if (reply.status == unknown_target) return;
    const bool is_sound = reply.status == 200 && !answer_in(reply.body, problem).empty();
    lock.lock();
    Wanted& wanted = wanted_[problem];
    wanted.asked = true;
    const bool has_changed = is_sound && std::exchange(wanted.body, reply.body) != reply.body;
    lock.unlock();
    if (!has_changed) continue;
    ++edition_;
    shelf_.write(saved(problem), reply.body);
  }
}

std::size_t ServerAnswers::fetch_list(const Get& get) try {
  const HttpReply reply = get({.path = "/v1/configs",
                               .query = {{"device", target_}, {"kernels", kernels_}},
                               .if_none_match = list_etag_,
                               .max_reply_bytes = max_list_bytes});
  if (reply.status == 304 || reply.status == unknown_target) return 0;
  if (reply.status != 200) throw std::runtime_error(fmt::format("status {}", reply.status));
  const std::string hash = hash_of(reply.body);
  if (hash != list_hash_) {
    List list = list_in(reply.body);
    {
      const std::lock_guard lock(mutex_);
      list_.swap(list);
    }
    ++edition_;
    list_hash_ = hash;
    shelf_.write(saved(""), reply.etag + '\n' + reply.body);
    ask_again();  // A new winner may be the nearest to a problem that is not listed.
  }
  list_etag_ = reply.etag;
  return reply.body.size();
} catch (const std::runtime_error&) {
  ask_again();  // Its other answers may have been as bad.
  throw;
}

void ServerAnswers::ask_again() {
  const std::lock_guard lock(mutex_);
  for (auto& entry : wanted_) entry.second.asked = false;
}

}  // namespace clsweep
