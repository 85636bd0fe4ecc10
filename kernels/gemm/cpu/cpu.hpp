#pragma once

#include "kernels/gemm/common/core.hpp"

namespace clsweep::gemm {

// For CPU drivers: SIMD vectors and packed panels.
const Core& cpu_core();

}  // namespace clsweep::gemm
