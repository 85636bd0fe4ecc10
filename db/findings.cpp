#include "db/findings.hpp"

#include "db/store.hpp"
#include "os/clock.hpp"
#include "os/system.hpp"

namespace clsweep {
namespace {

constexpr std::string_view frozen_once = "the machine restarted during its last trial";
constexpr std::string_view frozen_twice = "the machine restarted during two of its trials";

// A tuner that was killed, or one that is still at work, leaves the same row, but no restart.
bool outlived_this_machine(const Trial& trial) {
  constexpr std::int64_t rounding_seconds = 2;
  return trial.outcome == Outcome::started && trial.origin.host == here_and_now().host &&
         trial.origin.at + rounding_seconds < unix_time() - os::uptime_seconds();
}

// Signals that come from outside, and the words of those who run out of memory.
bool blames_the_machine(const std::string& message) {
  constexpr auto signs = std::to_array<std::string_view>(
      {"with signal 1 (", "with signal 2 (", "with signal 9 (", "with signal 15 (", "bad_alloc",
       "out of memory", "out of host memory", "memory is too small", "No space left on device"});
  return std::ranges::any_of(signs, [&](std::string_view sign) { return contains(message, sign); });
}

}  // namespace

Reach reach_of(const Trial& trial) {
  const Outcome outcome = trial.outcome;
  if (outcome == Outcome::wrong || freezes_its_machine(trial)) return Reach::config;
  if (outcome == Outcome::started) return Reach::attempt;
  if (!is_failure(outcome)) return Reach::nothing;
  if (outcome == Outcome::timeout || outcome == Outcome::out_of_memory ||
      blames_the_machine(trial.message))
    return Reach::attempt;
  if (outcome != Outcome::build_failed) return Reach::config;
  // Another call runs other programs.
  return trial.message.starts_with(other_call_prefix) ? Reach::attempt : Reach::program;
}

int weight_of(const Trial& trial) {
  if (trial.outcome == Outcome::wrong) return 3;
  if (trial.outcome == Outcome::started) return 0;
  return reach_of(trial) == Reach::attempt ? 1 : 2;
}

Trial started_trial(const Subject& subject, const std::optional<Trial>& before) {
  Trial trial{.subject = subject, .origin = here_and_now()};
  if (before && (outlived_this_machine(*before) || before->message == frozen_once)) {
    trial.attempts = 2;
    trial.message = frozen_once;
  }
  return trial;
}

bool freezes_its_machine(const Trial& trial) {
  return trial.message == frozen_twice ||
         (trial.message == frozen_once && outlived_this_machine(trial));
}

Trial frozen_trial(const Subject& subject) {
  return {.subject = subject,
          .outcome = Outcome::device_lost,
          .attempts = 2,
          .message = std::string(frozen_twice),
          .origin = here_and_now()};
}

}  // namespace clsweep
