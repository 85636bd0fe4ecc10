#pragma once

#include "kernels/family.hpp"

namespace clsweep::gemm {

// For GPUs with no local memory to speak of.
std::shared_ptr<const Family> registers_family();

}  // namespace clsweep::gemm
