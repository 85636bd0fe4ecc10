#pragma once

#include "kernels/gemm/common/core.hpp"

namespace clsweep::gemm {

// For GPUs: tiles in local memory and in registers.
const Core& tiled_core();

}  // namespace clsweep::gemm
