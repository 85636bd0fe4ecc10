#pragma once

#include "kernels/gemm/common/planner.hpp"
#include "kernels/gemm/common/product_cost.hpp"

namespace clsweep::gemm {

// What a kernel may declare. NVIDIA reports 48 KiB, the limit for local memory passed as an
// argument.
std::int64_t static_local_bytes(const Device& device);

// What a kernel needs of its operands, beyond lines that start at a multiple of 16 bytes.
struct Needs {
  bool k_major;
  bool whole_chunks;  // of 16 bytes, at the end of a line too
};

// Copies the operands that do not meet them where they lie.
void pack_to_meet(Needs needs, Planner& planner);
// What that takes for dense tensors.
double packing_us_to_meet(Needs needs, const Gemm& problem, const ProductCost& cost);

// Quantised weights are decoded into scratch memory first, and then multiplied as any others.
Gemm once_expanded(Gemm problem);
void add_expanding(const Gemm& problem, const Device& device, Offer& offer);

// Adds CACHED. See units/nvidia_copies.cl.
Formula add_cached(Space& space, Operands operands);

// Multiply-adds of one unit in a cycle.
double matrix_lanes_for(Type type, const Rates& rates);

}  // namespace clsweep::gemm
