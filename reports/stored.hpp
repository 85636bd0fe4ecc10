// Reports from what a database holds, with no device at hand. Problems left out mean all of them.
#pragma once

#include "db/store.hpp"
#include "kernels/notation.hpp"
#include "reports/document.hpp"
#include "wire/comparison.hpp"

namespace clsweep {

using Entries = std::vector<WorkloadEntry>;

// As `--device` picks, or by a driver's version. Throws an InputError that lists the targets.
Device select_target(const Store& store, const std::string& selector);

// Those of the last run of `compare`.
std::vector<Comparison> latest_comparisons(const Store& store, const Entries& problems);
// The last that `compare` made of these two, unless either has been tuned since; else their
// winners.
Comparison stored_comparison(const Store& store, const Both<Device>& sides,
                             const Entries& problems);

// A target's failed trials on these problems.
std::vector<Failures> failures_on(const Store& store, const std::string& target,
                                  const std::vector<ComparedProblem>& problems);

struct HistoryStep {
  const Device* device;
  Winner winner;
  double gflops = 0;
  std::optional<Ratio> change;  // from the step before, if that is another version of its driver
};

json::object to_json(const HistoryStep& step);

// A problem's winner on each of these targets, in the order in which they were tuned.
std::vector<HistoryStep> history_of(const Store& store, const std::vector<Device>& targets,
                                    const Problem& problem);
// The same for each problem.
Document history_document(const Store& store, const std::vector<Device>& targets,
                          const Entries& problems);

}  // namespace clsweep
