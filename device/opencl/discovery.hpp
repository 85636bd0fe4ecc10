#pragma once

#include <vector>

#include "device/device.hpp"
#include "device/opencl/api.hpp"

namespace clsweep::opencl {

// Every device of every platform that this process has loaded.
std::vector<cl_device_id> all_devices();

// The library and the workers both get a device's target from here.
Device describe(cl_device_id handle);

}  // namespace clsweep::opencl
