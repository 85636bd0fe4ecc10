#pragma once

#include "db/store.hpp"
#include "tuner/sweep/budget.hpp"
#include "tuner/sweep/evaluator.hpp"
#include "tuner/sweep/standings.hpp"
#include "workloads/workloads.hpp"

namespace clsweep {

struct TunedProblem {
  WorkloadEntry entry;
  std::optional<Result> result;  // nothing if every kernel has failed, or it was not looked up
  bool looked_up = true;         // a long workload may leave no time even for that
  std::map<std::pair<std::string, Config>, Gain> gains;  // by family and config
  std::int64_t evaluated = 0;
  std::int64_t failed = 0;
  double checking_seconds = 0;

  // Nothing unless it is a winner, and has raced the default in this sweep.
  [[nodiscard]] std::optional<Gain> gain_of(const Choice& choice) const;
};

struct SweepSummary {
  std::vector<TunedProblem> problems;  // in the workload's order
  std::vector<TunedProblem> folded;    // the ranges that were tuned in the place of some of those
  std::string failure;                 // why it ended early, if it did
};

// Tunes a workload on one device. Every trial and winner is stored as it is found.
SweepSummary sweep(const LocalDevice& local, const Workload& workload, const Families& families,
                   Store& store, const SweepOptions& options);

// The same over any evaluator, which must throw Stopped once the budget is spent.
SweepSummary sweep(const Device& device, Evaluator& evaluator, Budget& budget,
                   const Workload& workload, const Families& families, Store& store,
                   const SweepOptions& options);

}  // namespace clsweep
