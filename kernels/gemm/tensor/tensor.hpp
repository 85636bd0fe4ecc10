#pragma once

#include "kernels/gemm/common/core.hpp"

namespace clsweep::gemm {

// NVIDIA's tensor cores: mma from sm_75 on, and wgmma on Hopper.
const Core& mma_core();
const Core& wgmma_core();

// AMD's matrix units on RDNA and on CDNA, and Intel's.
const Core& wmma_core();
const Core& mfma_core();
const Core& xmx_core();

}  // namespace clsweep::gemm
