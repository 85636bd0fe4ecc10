#pragma once

#include <span>

namespace clsweep {

// What decides a problem's claim on the budget.
struct Claim {
  double workload_us;        // count times its best time; 0 while it has none
  double trials_since_gain;  // the fewer, the more room to improve
  double seconds_spent;
};

// The position of the problem that is furthest behind its share. Most of the budget goes by the
// time that a problem takes in the workload, and the rest evenly, so that none goes untuned.
std::size_t most_deserving(std::span<const Claim> claims);

}  // namespace clsweep
