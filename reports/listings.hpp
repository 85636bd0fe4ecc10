#pragma once

#include "reports/table.hpp"
#include "wire/records.hpp"

namespace clsweep {

// Its version, with its label if it has one.
std::string driver_text(const Device& device);

Table devices_table(const std::vector<Device>& devices);
Table results_table(const std::vector<Result>& results);
// A line, or nothing if none of them is due.
std::string note_on_due(const std::vector<Result>& results);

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
