#pragma once

#include <vector>

#include "device/device.hpp"
#include "device/opencl/api.hpp"

namespace clsweep::opencl {

// Every device of every platform that this process has loaded.
std::vector<cl_device_id> all_devices();

// How many devices each of those platforms has, by its name.
std::map<std::string, std::int64_t> devices_by_platform();

// An address inside the library of the device's driver.
const void* driver_address(cl_device_id handle);

// The library and the workers both get a device's target from here.
Device describe(cl_device_id handle);

}  // namespace clsweep::opencl
