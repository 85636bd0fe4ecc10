// The choice among dot.cl's instructions. Problems here are row-major.
#pragma once

#include "kernels/family.hpp"

namespace clsweep::gemm {

// The values of DOT. Stored configs hold these numbers.
enum class Dot : std::uint8_t { none, khronos, arm, ptx, amd, halves };

// 0, and then those that the device offers for the problem's type, the best last. `halves` is not
// among them, since its sums need more than add_dot().
std::vector<int> dots_for(const Gemm& problem, const Device& device);

// Where a menu starts it.
int default_dot(const Gemm& problem, const Device& device);

// The elements along K that one instruction takes.
inline std::int64_t dot_depth(Type type, std::int64_t dot) {
  return dot == 0 ? 1 : 4 / size_of(type);
}

}  // namespace clsweep::gemm
