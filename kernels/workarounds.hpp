// Changes to the built-in kernels' plans, for compilers that need help.
#pragma once

#include <string>

#include "device/device.hpp"
#include "kernels/plan.hpp"

namespace clsweep {

void adapt(Plan& plan, const Device& device);

// Has the preprocessor repeat the body of each loop of this form, where COUNT is made of macros:
//
//   UNROLL for (int i = 0; i < COUNT; ++i)        UNROLL_UP_TO(COUNT) for (int i = 0; i < any; ++i)
//
// Other loops stay as they are, and so do those of over 64 turns or with a break or a directive.
std::string unrolled_by_hand(const std::string& source);

}  // namespace clsweep
