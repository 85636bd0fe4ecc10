#include "runtime/server_link.hpp"

#include <fmt/core.h>

#include <span>
#include <utility>

#include "kernels/notation.hpp"
#include "kernels/versions.hpp"
#include "wire/misses.hpp"

namespace clsweep {
namespace {

constexpr double poll_seconds = 2;
constexpr double poll_seconds_after_failure = 5;
// A long list that keeps changing is fetched less often.
constexpr double list_bytes_a_second = 512 << 10;
// Only the thread waits this long.
constexpr double exchange_seconds = 10;
constexpr std::size_t max_missed_problems = 4096;

auto in(double seconds) {
  using Clock = std::chrono::steady_clock;
  return Clock::now() +
         std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(seconds));
}

}  // namespace

ServerLink::ServerLink(Settings settings, std::function<void()> after_round)
    : settings_(std::move(settings)), after_round_(std::move(after_round)) {}

ServerLink::Target& ServerLink::target_for(const Device& device) {
  auto& target = targets_[device.target];
  // NOLINTNEXTLINE(modernize-make-unique): that cannot build an aggregate's member in place
  if (!target) target.reset(new Target{device, {settings_, device.target, edition_}});
  return *target;
}

std::vector<ServerLink::Target*> ServerLink::targets() {
  const std::lock_guard lock(mutex_);
  std::vector<Target*> all;
  for (const auto& entry : targets_) {
    if (entry.second) all.push_back(entry.second.get());
  }
  return all;
}

void ServerLink::start_thread() {
  thread_fork_depth_ = os::fork_depth();
  try {
    os::notify_before_exit(weak_from_this());
    os::start_background_thread([self = shared_from_this()] { self->work(); });
    first_wait_ends_ = in(settings_.server_timeout_seconds);
  } catch (const std::system_error& error) {
    settings_.log(fmt::format("the server is not used: {}", error.what()));
  }
}

std::vector<Choice> ServerLink::choices(const Device& device, const Problem& problem) {
  std::unique_lock lock(mutex_);
  ServerAnswers& answers = target_for(device).answers;
  auto [choices, is_new] = answers.look_up(problem);
  if (is_new) {
    has_news_ = true;
    changed_.notify_all();
  }
  if (thread_fork_depth_ < 0) start_thread();
  if (has_fetched_ || Clock::now() >= first_wait_ends_) return choices;
  changed_.wait_until(lock, first_wait_ends_, [&] { return has_fetched_; });
  return answers.look_up(problem).choices;
}

const ServerAnswers& ServerLink::answers_for(const Device& device) {
  const std::lock_guard lock(mutex_);
  return target_for(device).answers;
}

void ServerLink::count_miss(const Device& device, const Problem& problem) {
  const std::lock_guard lock(mutex_);
  auto& misses = target_for(device).misses;
  if (const auto found = misses.find(problem); found != misses.end()) {
    ++found->second;
  } else if (misses.size() < max_missed_problems) {
    misses.emplace(problem, 1);
    has_news_ = true;
    changed_.notify_all();
  }
}

void ServerLink::catch_up(double seconds) {
  std::unique_lock lock(mutex_);
  if (thread_fork_depth_ < 0) return;  // No device is known yet, so there is nothing to ask.
  const std::int64_t ticket = ++catch_ups_wanted_;
  changed_.notify_all();
  if (!changed_.wait_until(lock, in(seconds), [&] { return catch_ups_done_ >= ticket; })) {
    throw NoAnswer("the server's configs were not ready in time");
  }
  if (!failure_.empty()) throw NoAnswer("no answer from the server: " + failure_);
}

void ServerLink::close() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
    changed_.notify_all();
  }
  const std::lock_guard round_has_ended(after_round_mutex_);
}

void ServerLink::before_exit(bool alone) noexcept {
  if (alone) return;
  close();
  // A short run's misses would otherwise be lost. A server that is not answering is not awaited.
  std::unique_lock lock(mutex_);
  changed_.wait_until(lock, in(settings_.server_timeout_seconds),
                      [&] { return !awaited_at_exit_ || !has_fetched_ || !failure_.empty(); });
  awaited_at_exit_ = false;
}

void ServerLink::work() {
  Clock::time_point next_poll;
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait_until(lock, next_poll, [&] {
      return closing_ || catch_ups_wanted_ > catch_ups_done_ || (has_news_ && failure_.empty());
    });
    if (closing_) break;
    const std::int64_t ticket = catch_ups_wanted_;
    const bool polls = ticket > catch_ups_done_ || Clock::now() >= next_poll;
    has_news_ = false;
    lock.unlock();

    std::string failure;
    try {
      const auto bytes = static_cast<double>(fetch(polls));
      if (polls) next_poll = in(poll_seconds + bytes / list_bytes_a_second);
    } catch (const std::exception& error) {
      if (!closing_) failure = error.what();
      next_poll = in(poll_seconds_after_failure);
    }
    lock.lock();
    const bool newly_failed = std::exchange(failure_, failure).empty() && !failure.empty();
    if (newly_failed) settings_.log("no answer from the server: " + failure);
    has_fetched_ = has_fetched_ || !closing_;
    changed_.notify_all();
    lock.unlock();

    if (failure.empty()) report_misses();
    try {
      const std::lock_guard running(after_round_mutex_);
      if (!closing_) after_round_();
    } catch (const std::exception& error) {
      settings_.log(fmt::format("the new configs are not used: {}", error.what()));
    }
    lock.lock();
    catch_ups_done_ = ticket;
    changed_.notify_all();
  }
  lock.unlock();
  report_misses();
  lock.lock();
  awaited_at_exit_ = false;
  changed_.notify_all();
}

HttpReply ServerLink::exchange(HttpCall call) const {
  call.seconds = std::max(exchange_seconds, settings_.server_timeout_seconds);
  return http_call(settings_.server, call);
}

std::size_t ServerLink::fetch(bool with_lists) {
  const auto get = [&](HttpCall call) {
    call.cancelled = [this] { return closing(); };
    return exchange(std::move(call));
  };
  std::size_t bytes = 0;
  for (Target* target : targets()) {
    // The first call waits for its own answer, which is short, so that comes before the list.
    target->answers.fetch_wanted(get);
    if (!with_lists) continue;
    const std::size_t list_bytes = target->answers.fetch_lists(get);
    if (list_bytes > 0) target->answers.fetch_wanted(get);
    bytes += list_bytes;
  }
  return bytes;
}

void ServerLink::report_misses() {
  try {
    for (Target* target : targets()) report_misses(*target);
  } catch (const std::exception& error) {
    settings_.log(fmt::format("the misses are not reported: {}", error.what()));
  }
}

unsigned ServerLink::send(const Device& device, const Calls& misses) const {
  MissReport report{device};
  Calls plain;
  for (const auto& [problem, calls] : misses) {
    report.misses.push_back({to_string(problem), calls});
    if (first_release_runs(problem)) plain.emplace_back(without_constant(problem), calls);
  }
  const unsigned status =
      exchange({.path = "/v1/misses", .json_body = to_text(to_json(report))}).status;
  return status == unknown_key && !plain.empty() && plain != misses ? send(device, plain) : status;
}

void ServerLink::report_misses(Target& target) {
  Calls due;
  std::unique_lock lock(mutex_);
  if (target.misses.size() >= max_missed_problems) {
    std::erase_if(target.misses, [](const auto& entry) { return entry.second == 0; });
  }
  std::ranges::copy_if(target.misses, std::back_inserter(due),
                       [](const auto& entry) { return entry.second > 0; });
  lock.unlock();

  while (!due.empty()) {
    const auto part = std::span(due).last(std::min(due.size(), max_misses_in_a_report));
    // A plan that was never refreshed goes on missing a problem that has been tuned.
    Calls untuned;
    std::ranges::copy_if(part, std::back_inserter(untuned),
                         [&](const auto& entry) { return !target.answers.is_tuned(entry.first); });
    if (!untuned.empty()) {
      const unsigned status = send(target.device, untuned);
      // A busy server has counted nothing, and gets the calls later. One that refuses would again.
      if (status >= 500) throw std::runtime_error(fmt::format("status {}", status));
      if (status >= 300) settings_.log(fmt::format("the server refuses misses: status {}", status));
    }
    lock.lock();
    for (const auto& [problem, calls] : part) target.misses[problem] -= calls;
    lock.unlock();
    due.resize(due.size() - part.size());
  }
}

}  // namespace clsweep
