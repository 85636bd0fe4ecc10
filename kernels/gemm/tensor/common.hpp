#pragma once

#include "kernels/gemm/common/planner.hpp"
#include "kernels/gemm/common/product_cost.hpp"

namespace clsweep::gemm {

// What a kernel may declare. NVIDIA reports 48 KiB, the limit for local memory passed as an
// argument.
std::int64_t static_local_bytes(const Device& device);

// Copies the operands that tensor cores cannot read where they lie.
void pack_for_tensor_cores(Planner& planner);

// What that takes for dense tensors.
double packing_us_for_tensor_cores(const Gemm& problem, const ProductCost& cost);

// Multiply-adds of one unit in a cycle.
double matrix_lanes_for(Type type, const Rates& rates);

// Whether tensor cores read this type only along K.
bool needs_k_major(Type type);

}  // namespace clsweep::gemm
