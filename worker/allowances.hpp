// How much time and memory a worker may take on a device.
#pragma once

#include "checking/case.hpp"

namespace clsweep {

// The longest that one launch of a trial may take, unless the user says; 0 for no limit.
double usual_max_launch_seconds(const Device& device);

// A worker keeps the buffers of several problems, up to this many bytes.
std::int64_t testbed_allowance(const Device& device);
// Roughly what a worker needs for one problem's buffers.
std::int64_t testbed_bytes(const Case& subject);

}  // namespace clsweep
