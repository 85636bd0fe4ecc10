#pragma once

#include "wire/records.hpp"

namespace clsweep {

std::string devices_table(const std::vector<Device>& devices);
std::string results_table(const std::vector<Result>& results);

// "-" where there is no time.
std::string gflops_text(const Problem& problem, std::optional<double> time_us);
std::optional<double> time_of(const Result& result);

}  // namespace clsweep
