#pragma once

#include "tuner/sweep/sweep.hpp"
#include "wire/comparison.hpp"

namespace clsweep {

// The entries that are one piece of hardware with `chosen`, a native one first.
std::vector<LocalDevice> same_hardware(const Installation& installation, const Device& chosen);

// The problems that fit the device and have no winner there.
Workload untuned_part(const Workload& workload, const Store& store, const Families& families,
                      const Device& device);

// Measures the first device against each of the others, and stores what it finds.
std::vector<Comparison> compare(const std::vector<LocalDevice>& devices, const Workload& workload,
                                const Families& families, Store& store,
                                const SweepOptions& options);

}  // namespace clsweep
