// The host's side of pixels.cl.
#pragma once

#include "kernels/conv/common/layer.hpp"
#include "kernels/cost.hpp"

namespace clsweep::conv {

// Defines R, S and PARTIAL, and the config's COLUMNS, GROUP_SIZE and TEAMS, for the kernel in
// `file`.
Launch pixels_launch(const Conv& problem, const Call& call, const Device& device,
                     const Config& config, std::string definitions, std::string_view file);

// Of a backward-filter launch that sums in SPLIT parts, each with these work-groups.
Plan with_parts_added(Launch launch, const Conv& problem, const Device& device, std::int64_t split);

// For the cost of such a sum over so many bytes: one turn of a work-item's loop, and the launch
// that adds up the parts.
double turn_us(const Rates& rates, double bytes, double work_us);
double adding_parts_us(const Rates& rates, double bytes, std::int64_t split);

}  // namespace clsweep::conv
