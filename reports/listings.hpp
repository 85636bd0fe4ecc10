#pragma once

#include "wire/records.hpp"

namespace clsweep {

// Its version, with its label if it has one.
std::string driver_text(const Device& device);

std::string devices_table(const std::vector<Device>& devices);
std::string results_table(const std::vector<Result>& results);

// The sum of count times time over a workload, on one device.
struct WeightedTotal {
  double microseconds = 0;
  int missing = 0;  // problems with no time

  void add(std::int64_t count, std::optional<double> time_us);
  [[nodiscard]] std::string text() const;
};

// "-" where there is no time.
std::string gflops_text(const Problem& problem, std::optional<double> time_us);
std::optional<double> time_of(const Result& result);

}  // namespace clsweep
