#pragma once

#include "kernels/gemm/common/core.hpp"

namespace clsweep::gemm {

// For CPU drivers, where the rows of both A and B run along K.
const Core& dots_core();

}  // namespace clsweep::gemm
