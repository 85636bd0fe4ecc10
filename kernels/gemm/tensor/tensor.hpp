#pragma once

#include "kernels/gemm/common/core.hpp"

namespace clsweep::gemm {

// NVIDIA's tensor cores: mma from sm_80 on, and wgmma on Hopper.
const Core& mma_core();
const Core& wgmma_core();

}  // namespace clsweep::gemm
