#pragma once

#include <string_view>

#include "device/device.hpp"

namespace clsweep {

// Parts of the platform's and the device's name. A field left out matches anything.
struct DevicePattern {
  std::string_view platform;
  std::string_view device;

  [[nodiscard]] bool matches(const Device& candidate) const {
    return contains(candidate.platform, platform) && contains(candidate.name, device);
  }
};

// Corrects what drivers are known to misreport.
void apply_quirks(Device& device);

// What is added to the build options of OpenCL C, with a space before it.
std::string quirk_options(const Device& device);

}  // namespace clsweep
