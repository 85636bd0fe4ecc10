#pragma once

#include "kernels/gemm/common/core.hpp"

namespace clsweep::gemm {

// For products with few rows or few columns, down to a matrix times a vector.
const Core& skinny_core();

}  // namespace clsweep::gemm
