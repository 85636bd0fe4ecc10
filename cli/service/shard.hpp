#pragma once

#include "workloads/workloads.hpp"

namespace clsweep::cli {

// One of several parts of a workload that cost about the same.
struct Shard {
  // From "I/N". Schedulers count from 0 or from 1, so N/N is the same as 0/N.
  explicit Shard(const std::string& text);

  // The order of the workload makes no difference.
  [[nodiscard]] Workload part_of(Workload workload) const;

  std::size_t index;
  std::size_t count;
};

}  // namespace clsweep::cli
