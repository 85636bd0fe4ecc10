// The least time in which a device could do a problem, whatever the kernel.
#pragma once

#include "kernels/problem.hpp"

namespace clsweep::cli {

struct Limit {
  std::string name;
  double least_us;
  std::string basis;  // the work and the rate, in words
};

// The device's `probed` is used where it has been measured. The tightest limit comes first.
std::vector<Limit> limits_on(const Device& device, const Problem& problem);

}  // namespace clsweep::cli
