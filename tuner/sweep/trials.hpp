#pragma once

#include "tuner/sweep/fault_tally.hpp"
#include "tuner/sweep/problem_sweep.hpp"

namespace clsweep {

// Tries and checks candidates, and stores what comes of it.
class Trials {
 public:
  Trials(const SweepContext& context, FaultTally& faults) : context_(context), faults_(faults) {}

  // `slowdown` is how much slower the device is running than when the sweep began. Returns its
  // time, or an estimate of that if it was cut short.
  std::optional<double> try_out(ProblemSweep& problem, const Candidate& candidate, double slowdown);
  void record_failed_build(ProblemSweep& problem, const Candidate& candidate, const Report& report);
  // For a candidate that had been timed. A winner stays one unless the failure is its own.
  void record_failure(ProblemSweep& problem, const Candidate& candidate, const Report& report);

  // The checks on its own problem that a winner must pass.
  bool proves_right(ProblemSweep& problem, const Candidate& candidate);
  // The checks before it is lent to other shapes. Returns whether it is still a winner.
  bool examine(ProblemSweep& problem, const Candidate& winner, const std::vector<Case>& cases);

  // Whether checking has used less than its share of so many seconds.
  [[nodiscard]] bool may_check_within(double seconds) const;

 private:
  Report checked(ProblemSweep& problem, const std::function<Report()>& check);
  Report check_on(ProblemSweep& problem, const std::vector<Case>& cases);
  Report check_in_full(ProblemSweep& problem, const Case& subject, const Family& family,
                       double expected_us);
  [[nodiscard]] Report attempt(const Case& subject, double best_us) const;
  bool clears_elsewhere(ProblemSweep& problem, const Candidate& candidate, const Trial& failure);
  void count(ProblemSweep& problem, const Candidate& candidate, const Trial& trial,
             double slowdown);

  const SweepContext& context_;
  FaultTally& faults_;
  double checking_seconds_ = 0;
  std::set<std::string> passed_cases_;  // problems that share a winner share those too
};

}  // namespace clsweep
