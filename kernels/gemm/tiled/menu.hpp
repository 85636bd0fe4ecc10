// The tiled core's menu, and the facts that its space shares with that. Problems here are
// row-major.
#pragma once

#include "kernels/gemm/common/planner.hpp"
#include "kernels/space.hpp"

namespace clsweep::gemm {

// The value of REGISTERS that asks Intel's compiler for twice as many. Others are caps for
// NVIDIA's.
inline constexpr int doubled_registers = 256;

inline bool is_nvidias(const Device& device) {
  return device.vendor_id == nvidia_vendor || device.ptx_level > 0;
}

inline bool can_fetch_wide(const Gemm& problem) {
  return (!problem.a_transposed || problem.b_transposed) && problem.k % 4 == 0;
}

// The values of DOT.
std::vector<int> tiled_dots(const Gemm& problem, const Device& device);

// For a work-item's sums, two steps' factors, what it has fetched, and its addresses.
double registers_needed(double item_m, double item_n, double fetched, Type type);

std::vector<Point> tiled_menu(const Gemm& problem, const Device& device, Operands operands);

}  // namespace clsweep::gemm
