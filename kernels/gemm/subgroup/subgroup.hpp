#pragma once

#include "kernels/family.hpp"

namespace clsweep::gemm {

// For devices with cl_intel_subgroups.
std::shared_ptr<const Family> subgroup_family();

}  // namespace clsweep::gemm
