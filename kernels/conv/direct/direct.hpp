#pragma once

#include "kernels/family.hpp"

namespace clsweep::conv {

// The forward pass for CPU drivers and NCHW, from copies of the image that all filters share.
std::shared_ptr<const Family> direct_family();

}  // namespace clsweep::conv
