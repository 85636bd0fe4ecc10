#pragma once

#include "kernels/family.hpp"

namespace clsweep::gemm {

// For GPUs: tiles in local memory and in registers.
std::shared_ptr<const Family> tiled_family();

}  // namespace clsweep::gemm
