#pragma once

#include "kernels/family.hpp"

namespace clsweep {

// Invented devices, which between them take every path through the planners.
const std::vector<Device>& sample_devices();
// One for each layout of AMD's and Intel's matrix units, for families that take none of the above.
const std::vector<Device>& matrix_sample_devices();

// A hash of the family's plans for a fixed sample of devices, problems and configs: their programs
// without comments, their options and their launches. Defaults and preferences play no part.
std::string fingerprint_of(const Family& family);

// Those of the built-in families as "NAME:FINGERPRINT,...", if the build could work them out.
const char* built_fingerprints();

}  // namespace clsweep
