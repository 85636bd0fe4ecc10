#pragma once

#include "kernels/family.hpp"

namespace clsweep::gemm {

// For CPU drivers: SIMD vectors and packed panels.
std::shared_ptr<const Family> cpu_family();

}  // namespace clsweep::gemm
