// One seeded test for every family: random problems, configs, offsets and leading dimensions.
#pragma once

#include "worker/worker.hpp"

namespace clsweep {

struct ConformanceSettings {
  std::uint64_t first_seed = 1;
  std::int64_t cases = 20;  // for each family, with consecutive seeds
  std::int64_t max_size = 300;
  int jobs = 1;
  WorkerLimits limits;
};

struct ConformanceResult {
  std::uint64_t seed;
  Case subject;
  Report report;
};

// Both of these throw Declined if the family does not run on this device.
std::vector<ConformanceResult> conformance_cases(const Device& device, const Family& family,
                                                 const ConformanceSettings& settings);
std::vector<ConformanceResult> run_conformance(const LocalDevice& local, const Family& family,
                                               const ConformanceSettings& settings);

// Fills in each report, about in their order, and calls `done` with it.
void check_conformance(const LocalDevice& local, std::vector<ConformanceResult>& cases,
                       const ConformanceSettings& settings,
                       const std::function<void(const ConformanceResult&)>& done);

}  // namespace clsweep
