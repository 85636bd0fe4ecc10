#pragma once

#include "tuner/sweep/context.hpp"
#include "workloads/workloads.hpp"

namespace clsweep {

// What a sweep does for a workload.
struct Agenda {
  // To be searched: those of the workload that were not folded, and each range's landmarks.
  Workload problems;
  std::set<Problem> landmarks;
  // Those of the workload, and those that its problems were folded into. The costliest first.
  Workload ranges;
};

Agenda agenda_for(const Workload& workload, const Device& device, const SweepOptions& options);

}  // namespace clsweep
