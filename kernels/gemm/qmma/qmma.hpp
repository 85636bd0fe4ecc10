#pragma once

#include "kernels/gemm/common/core.hpp"

namespace clsweep::gemm {

// Quantised weights, decoded in registers for NVIDIA's tensor cores.
const Core& qmma_core();
// The same kernel on instructions in plain OpenCL C. It is for checking, and no built-in family
// uses it.
const Core& plain_qmma_core();

// Any number of rows by quantised weights, on Hopper.
const Core& qwgmma_core();

// Why pairs.cl cannot decode this problem's weights, if it cannot.
std::optional<std::string> objection_to_decoding_in_pairs(const Gemm& problem);

}  // namespace clsweep::gemm
