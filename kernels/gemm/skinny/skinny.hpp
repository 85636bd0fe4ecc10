#pragma once

#include "kernels/family.hpp"

namespace clsweep::gemm {

// For products with few rows or few columns, down to a matrix times a vector.
std::shared_ptr<const Family> skinny_family();

}  // namespace clsweep::gemm
