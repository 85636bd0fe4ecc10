#include "compare/timed_config.hpp"

#include "worker/sampling.hpp"

namespace clsweep {

TimedConfig::TimedConfig(Worker& worker, Case subject, double max_launch_seconds)
    : worker_(&worker), subject_(std::move(subject)) {
  try {
    report_ = worker.ask({.action = Action::attempt,
                          .subject = subject_,
                          .max_launch_us = max_launch_seconds * 1e6});
    expected_us_ = report_.timing.time_us;
    if (report_.ok()) report_ = check_thoroughly(worker, subject_, expected_us_);
  } catch (const WorkerTrouble& trouble) {
    report_ = {Outcome::skipped, trouble.what()};
  }
}

void TimedConfig::time_a_round() {
  constexpr double samples_long = 8;
  if (!report_.ok()) return;
  Report round = worker_->ask({.action = Action::time,
                               .subject = subject_,
                               .calls = calls_per_sample(expected_us_ / samples_long),
                               .expected_us = expected_us_});
  if (round.ok()) return samples_.push_back(round.timing.time_us);
  report_ = std::move(round);
}

Run TimedConfig::run() const {
  Run result{.family = subject_.family,
             .config = subject_.config,
             .outcome = report_.outcome,
             .message = report_.message};
  if (!report_.ok()) return result;
  result.timing = summarize(samples_);
  result.max_error = report_.max_error;
  return result;
}

}  // namespace clsweep
