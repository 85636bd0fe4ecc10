#pragma once

#include "kernels/gemm/common/core.hpp"

namespace clsweep::gemm {

// Quantised weights, decoded in registers for NVIDIA's tensor cores.
const Core& qmma_core();
// The same kernel on instructions in plain OpenCL C. It is for checking, and no built-in family
// uses it.
const Core& plain_qmma_core();

}  // namespace clsweep::gemm
