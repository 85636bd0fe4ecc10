// Parts of a search space that several GEMM families share. Problems here are row-major.
#pragma once

#include "kernels/family.hpp"
#include "kernels/gemm/common/dot.hpp"
#include "kernels/gemm/common/product_cost.hpp"

namespace clsweep::gemm {

// Adds SPLIT_K, which pays only while the tiles alone are too few to fill the device.
Formula add_split_k(Space& space, const Gemm& problem, const Device& device, const Formula& tile_m,
                    const Formula& tile_n, const Formula& step);

// Adds BAND, the order in which tiles are visited.
Formula add_band(Space& space, const Gemm& problem, const Formula& tile_m);
// Where a menu starts it.
int default_band(const Gemm& problem, std::int64_t tile_m);

// A tile much larger than the problem only multiplies padding, unless it is the `smallest` there
// is.
void prefer_filled_tiles(Space& space, const Formula& tile, std::int64_t size,
                         std::int64_t smallest);

// Adds DOT, with the instructions that the device offers.
Formula add_dot(Space& space, const Gemm& problem, const Device& device);

// The largest of the ascending `values` that is at most `limit`, or else the first.
int largest_within(std::initializer_list<int> values, std::int64_t limit);

}  // namespace clsweep::gemm
