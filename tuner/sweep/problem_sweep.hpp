#pragma once

#include "kernels/notation.hpp"
#include "tuner/sweep/context.hpp"
#include "tuner/sweep/problem_search.hpp"

namespace clsweep {

struct Tally {
  std::int64_t evaluated = 0;
  std::int64_t failed = 0;
  std::int64_t pending = 0;
  std::int64_t passed_over = 0;  // since they spill
  std::int64_t since_gain = 0;   // trials
  double seconds = 0;
  double checking_seconds = 0;
};

// One problem's search and standings, and what the sweep has learned of its winners.
struct ProblemSweep {
  ProblemSweep(WorkloadEntry given, const SweepContext& context)
      : entry(std::move(given)), target(context.device.target), search(entry.problem, context) {}

  [[nodiscard]] Subject subject_of(const Candidate& candidate) const;
  // `slowdown` is how much slower the device ran than when the sweep began.
  void learn(const Candidate& candidate, const Trial& trial, double slowdown = 1);

  // Those that may be served for other shapes: the best built-in winner, and each of a user's own.
  [[nodiscard]] std::vector<Candidate> champions() const;
  [[nodiscard]] bool is_examined(const Candidate& winner) const;
  // Whether finals have been held, and nothing since has put their result in doubt.
  [[nodiscard]] bool is_settled() const;

  WorkloadEntry entry;
  std::string target;
  ProblemSearch search;
  Standings standings;
  Tally tally;
  bool exhausted = false;
  std::set<Candidate> proven;    // on the problem, in this sweep
  std::set<Candidate> examined;  // on other shapes, as far as that could be done
  std::map<Candidate, Gain> gains;
  std::optional<Gain> latest_gain;  // the greatest in the last race
  std::optional<double> settled_us;
};

}  // namespace clsweep
