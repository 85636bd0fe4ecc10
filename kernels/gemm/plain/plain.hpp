#pragma once

#include "kernels/family.hpp"

namespace clsweep::gemm {

// Runs on any device, for any problem.
std::shared_ptr<const Family> plain_family();

}  // namespace clsweep::gemm
