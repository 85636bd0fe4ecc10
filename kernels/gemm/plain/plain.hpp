#pragma once

#include "kernels/gemm/common/core.hpp"

namespace clsweep::gemm {

// Runs on any device, for any problem.
const Core& plain_core();

}  // namespace clsweep::gemm
