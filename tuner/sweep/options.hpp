#pragma once

#include <set>

#include "kernels/family.hpp"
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
  bool may_fold = true;        // problems that are too many for the budget into ranges
  std::set<std::string> only;  // families to try, if not all; others' stored winners still compete

  // Asked from several threads. Once true, the sweep stores what it has found and ends.
  std::function<bool()> interrupted = os::interrupted;
  std::function<void(const SweepProgress&)> on_progress = [](const SweepProgress&) {};
  std::function<void(const std::string&)> on_warning = [](const std::string&) {};

  [[nodiscard]] bool tries(std::string_view family) const {
    return only.empty() ||
           std::ranges::any_of(only, [&](const auto& name) { return goes_by(family, name); });
  }
  // Whether nothing but the budget limits the sweep.
  [[nodiscard]] bool is_open_ended() const {
    return evaluations == std::numeric_limits<std::int64_t>::max();
  }
};

}  // namespace clsweep
