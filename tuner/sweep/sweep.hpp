#pragma once

#include "db/store.hpp"
#include "kernels/family.hpp"
#include "tuner/search/strategy.hpp"
#include "worker/installation.hpp"
#include "workloads/workloads.hpp"

namespace clsweep {

struct SweepProgress {
  double seconds;
  std::int64_t evaluated;
  std::int64_t failed;
  double speed_up;  // of the workload's total time, over the defaults
};

struct SweepOptions {
  double budget_seconds = 60;
  std::int64_t evaluations = std::numeric_limits<std::int64_t>::max();  // for each problem
  StrategyKind strategy = StrategyKind::model;
  std::uint64_t seed = 1;
  std::optional<int> jobs;
  std::optional<std::int64_t> memory_bytes;  // for each worker
  std::optional<double> max_launch_seconds;
  bool retry_failed = false;
  std::set<std::string> only;  // families to try, if not all; others' stored winners still compete

  // Asked from several threads. Once true, the sweep stores what it has found and ends.
  std::function<bool()> interrupted = os::interrupted;
  std::function<void(const SweepProgress&)> on_progress = [](const SweepProgress&) {};
  std::function<void(const std::string&)> on_warning = [](const std::string&) {};
};

struct TunedProblem {
  WorkloadEntry entry;
  std::optional<Result> result;  // nothing if every kernel has failed
  std::optional<double> default_us;
  std::int64_t evaluated = 0;
  std::int64_t failed = 0;
  double checking_seconds = 0;
};

struct SweepSummary {
  std::vector<TunedProblem> problems;
  std::string failure;  // why it ended early, if it did
};

// Tunes a workload on one device. Every trial and winner is stored as it is found.
SweepSummary sweep(const LocalDevice& local, const Workload& workload, const Families& families,
                   Store& store, const SweepOptions& options);

}  // namespace clsweep
