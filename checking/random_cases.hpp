#pragma once

#include "checking/case.hpp"

namespace clsweep {

// The case of one seed, or why the family has none on this device.
std::variant<Case, Declined> conformance_case(const Family& family, const Device& device,
                                              std::uint64_t seed, std::int64_t max_size);

}  // namespace clsweep
