#pragma once

#include "kernels/family.hpp"

namespace clsweep::gemm {

// NVIDIA's tensor cores: mma from sm_80 on, and wgmma on Hopper.
std::shared_ptr<const Family> mma_family();
std::shared_ptr<const Family> wgmma_family();

}  // namespace clsweep::gemm
