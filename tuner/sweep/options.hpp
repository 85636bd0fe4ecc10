#pragma once

#include <set>

#include "os/system.hpp"
#include "tuner/search/strategy.hpp"

namespace clsweep {

struct SweepProgress {
  double seconds;
  std::int64_t evaluated;
  std::int64_t failed;
  double speed_up;  // of the workload's total time over the defaults', as races have found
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

}  // namespace clsweep
