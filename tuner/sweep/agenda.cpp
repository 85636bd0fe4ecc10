#include "tuner/sweep/agenda.hpp"

#include "kernels/fold.hpp"
#include "os/error.hpp"

namespace clsweep {
namespace {

bool is_too_long(const Workload& workload, const Device& device, const SweepOptions& options) {
  // A few builds. Those for a GPU go on while others are timed.
  const double seconds_a_problem = device.shares_host() ? 5 : 1;
  return options.is_open_ended() &&
         static_cast<double>(workload.size()) * seconds_a_problem > options.budget_seconds;
}

// The largest corner of a range may be larger than any of its members.
bool fits(const WorkloadEntry& entry, const Device& device) try {
  require_fit(entry.problem, device);
  return true;
} catch (const InputError&) {
  return false;
}

}  // namespace

Agenda agenda_for(const Workload& workload, const Device& device, const SweepOptions& options) {
  Agenda agenda;
  const auto add = [&](const WorkloadEntry& entry) {
    (entry.least ? agenda.ranges : agenda.problems).push_back(entry);
  };
  if (options.may_fold && is_too_long(workload, device, options)) {
    for (const auto& [entry, members] : fold(workload)) {
      if (members.size() > 1 && fits(entry, device)) {
        add(entry);
      } else {
        for (const std::size_t i : members) add(workload[i]);
      }
    }
  } else {
    std::ranges::for_each(workload, add);
  }
  if (agenda.ranges.empty()) return agenda;

  agenda.ranges = without_repeats(agenda.ranges);
  std::ranges::stable_sort(agenda.ranges, std::greater(), [](const WorkloadEntry& entry) {
    return flops(entry.problem) * static_cast<double>(entry.count);
  });
  for (const WorkloadEntry& entry : agenda.ranges) {
    const Range range = entry.range();
    const auto landmarks = landmarks_of(range.box());
    for (const Sizes& sizes : landmarks) {
      agenda.problems.push_back({range.at(sizes), ceil_div(entry.count, std::ssize(landmarks))});
      agenda.landmarks.insert(range.at(sizes));
    }
  }
  agenda.problems = without_repeats(agenda.problems);
  return agenda;
}

}  // namespace clsweep
