#pragma once

#include "kernels/gemm/common/core.hpp"

namespace clsweep::gemm {

// For devices with cl_intel_subgroups.
const Core& subgroup_core();

}  // namespace clsweep::gemm
