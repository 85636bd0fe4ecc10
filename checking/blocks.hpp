// Blocks of quantised weights, on the host.
#pragma once

#include <span>
#include <vector>

#include "kernels/types.hpp"

namespace clsweep {

// One block's values, as f32 arithmetic gives them.
void decode_block(Type type, const std::byte* from, std::span<double> values);

// Any codes, with scales that keep the weights near 1. `exact` ones have at most 8 significant
// bits, so that no kernel need round them.
std::vector<std::byte> random_block(Type type, std::uint64_t seed, bool exact);

}  // namespace clsweep
