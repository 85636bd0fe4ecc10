// One seeded test for every family: random problems, configs, offsets and leading dimensions.
#pragma once

#include "tuner/checking/checks.hpp"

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

// The case of one seed, or why the family has none on this device.
std::variant<Case, Declined> conformance_case(const Family& family, const Device& device,
                                              std::uint64_t seed, std::int64_t max_size);

// Throws Declined if the family does not run on this device.
std::vector<ConformanceResult> run_conformance(const LocalDevice& local, const Family& family,
                                               const ConformanceSettings& settings);

}  // namespace clsweep
