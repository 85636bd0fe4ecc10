// The parts of the cost model that every family shares. docs/architecture.md describes the model.
#pragma once

#include <cmath>

#include "device/rates.hpp"
#include "kernels/problem.hpp"

namespace clsweep {

// Of things that go on side by side: the longest, and somewhat more if another comes close to it.
inline double overlapped(double a, double b, double c = 0) {
  const auto fourth_power = [](double x) { return x * x * x * x; };
  return std::sqrt(std::sqrt(fourth_power(a) + fourth_power(b) + fourth_power(c)));
}

// The level of memory that a call's data comes from.
struct Supply {
  double bytes_per_us;
  double latency_us;
  bool is_cache;
};

Supply supply_of(const Rates& rates, double bytes, bool is_cold = false);
// For all of its tensors.
Supply supply_of(const Rates& rates, const Problem& problem);
double total_bytes(const Problem& problem);

// Of a launch among others.
double with_launch_us(const Rates& rates, double work_us);

// One launch whose work-items share nothing, and run so many instructions between them.
double simple_launch_us(const Rates& rates, double instructions, double bytes);

}  // namespace clsweep
