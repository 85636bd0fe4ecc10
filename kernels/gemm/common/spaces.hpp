// Parts of a search space that several GEMM families share. Problems here are row-major.
#pragma once

#include "kernels/family.hpp"

namespace clsweep::gemm {

// Adds SPLIT_K, which pays only while the tiles alone are too few to fill the device.
void add_split_k(Space& space, const Gemm& problem, const Device& device, const Formula& tile_m,
                 const Formula& tile_n, const Formula& step);

// A value of SPLIT_K that gives each compute unit about `groups_per_unit` work-groups.
int default_split_k(const Gemm& problem, const Device& device, std::int64_t tile_m,
                    std::int64_t tile_n, std::int64_t groups_per_unit);

// Adds BAND, the order in which tiles are visited.
void add_band(Space& space, const Gemm& problem, const Formula& tile_m);
int default_band(const Gemm& problem, std::int64_t tile_m);

// A tile much larger than the problem only multiplies padding, unless it is the `smallest` there
// is.
void prefer_filled_tiles(Space& space, const Formula& tile, std::int64_t size,
                         std::int64_t smallest);

// Adds DOT: 0, and for i8 the dot-product instructions that the device offers. See dot.cl.
void add_dot(Space& space, const Gemm& problem, const Device& device);

// The largest of the ascending `values` that is at most `limit`, or else the first.
int largest_within(std::initializer_list<int> values, std::int64_t limit);

}  // namespace clsweep::gemm
