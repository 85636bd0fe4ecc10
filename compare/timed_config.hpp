#pragma once

#include "wire/comparison.hpp"
#include "worker/worker.hpp"

namespace clsweep {

// One config on one device, from its check to the median of its rounds.
class TimedConfig {
 public:
  // Tries it small first, as a sweep does, and then checks it.
  TimedConfig(Worker& worker, Case subject, double max_launch_seconds);

  [[nodiscard]] const Case& subject() const { return subject_; }
  [[nodiscard]] const Report& report() const { return report_; }

  // Does nothing once it has failed.
  void time_a_round();
  void forget_rounds() { samples_.clear(); }
  [[nodiscard]] Run run() const;

 private:
  Worker* worker_;
  Case subject_;
  Report report_;
  double expected_us_ = 0;
  std::vector<double> samples_;
};

inline constexpr int comparison_rounds = 7;

}  // namespace clsweep
