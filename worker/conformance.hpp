// One seeded test for every family: random problems, configs, offsets and leading dimensions.
#pragma once

#include "worker/worker.hpp"

namespace clsweep {

struct ConformanceSettings {
  std::uint64_t first_seed = 1;
  std::int64_t cases = 20;  // for each family, with consecutive seeds
  std::int64_t max_size = 300;
  int jobs = 1;
};

struct ConformanceResult {
  std::uint64_t seed;
  Case subject;
  Report report;
};

// Throws Declined if the family does not run on this device.
std::vector<ConformanceResult> run_conformance(const LocalDevice& local, const Family& family,
                                               const ConformanceSettings& settings);

}  // namespace clsweep
