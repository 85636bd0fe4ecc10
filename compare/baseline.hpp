#pragma once

#include "db/exchange.hpp"
#include "tuner/sweep/sweep.hpp"
#include "wire/comparison.hpp"

namespace clsweep {

// Runs an export's winners again, for all its problems if none is given, and stores nothing. Throws
// an InputError if it holds none that this device can run.
Comparison rerun_baseline(const Export& baseline, const LocalDevice& local,
                          const Workload& problems, const Families& families,
                          const SweepOptions& options, double tolerance);

}  // namespace clsweep
