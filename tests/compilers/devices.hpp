#pragma once

#include "device/device.hpp"

namespace clsweep {

// A device that is not here, as identified() makes it from what its driver would report. Throws if
// there is none of that name.
Device described_device(const std::string& name);

}  // namespace clsweep
