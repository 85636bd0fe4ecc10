// How this operating system finds OpenCL drivers.
#pragma once

#include <string>
#include <vector>

namespace clsweep::os {

// The OpenCL driver libraries that the loader would open.
std::vector<std::string> installed_drivers();

// Tells apart two builds of the loaded library that holds `address`.
std::string library_build_id(const void* address);

}  // namespace clsweep::os
