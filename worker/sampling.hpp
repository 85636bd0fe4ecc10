// How calls are gathered into samples, and samples into a timing.
#pragma once

#include "wire/records.hpp"

namespace clsweep {

// The median of the samples, with their spread.
Timing summarize(std::vector<double> samples_us);
// How many calls make a sample long enough for the host's clock.
std::int64_t calls_per_sample(double time_us);
// How many such samples long a timing is: `wanted`, or more if the device's steady speed needs it.
int samples_long_on(const Device& device, int wanted);

}  // namespace clsweep
