#pragma once

#include "kernels/gemm/common/core.hpp"

namespace clsweep::gemm {

// For GPUs with no local memory to speak of.
const Core& registers_core();

}  // namespace clsweep::gemm
