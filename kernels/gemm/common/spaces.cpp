#include "kernels/gemm/common/spaces.hpp"

namespace clsweep::gemm {
namespace {

constexpr std::initializer_list<int> split_values{1,  2,  3,  4,  5,   6,   7,   8,   12,  16,  24,
                                                  32, 48, 64, 96, 128, 192, 256, 384, 512, 1024};

}  // namespace

Formula add_split_k(Space& space, const Gemm& problem, const Device& device, const Formula& tile_m,
                    const Formula& tile_n, const Formula& step) {
  Formula split = space.launch_parameter("SPLIT_K", split_values);
  const auto tiles = ceil_div(problem.m, tile_m) * ceil_div(problem.n, tile_n) * problem.batch;
  space.prefer("K is split only to fill the device",
               split == 1 || tiles * split <= 16 * device.compute_units);
  space.prefer("each part of K takes two steps", split == 1 || split * step * 2 <= problem.k);
  return split;
}

Formula add_band(Space& space, const Gemm& problem, const Formula& tile_m) {
  Formula band = space.launch_parameter("BAND", {1, 4, 8, 16});
  const auto down = ceil_div(problem.m, tile_m);
  space.prefer("a lower band would not span C", band == 1 || (down >= 2 && band <= 2 * down));
  return band;
}

int default_band(const Gemm& problem, std::int64_t tile_m) {
  // Neighbours then share their part of B, and no low band is left over to read it all again.
  const std::int64_t down = ceil_div(problem.m, tile_m);
  return down == 1 ? 1 : down <= 4 ? 4 : down > 8 && down < 12 ? 16 : 8;
}

void prefer_filled_tiles(Space& space, const Formula& tile, std::int64_t size,
                         std::int64_t smallest) {
  space.prefer("a tile is at least half full", tile <= std::max(2 * size - 1, smallest));
}

Formula add_dot(Space& space, const Gemm& problem, const Device& device) {
  return space.parameter("DOT", dots_for(problem, device));
}

int largest_within(std::initializer_list<int> values, std::int64_t limit) {
  const auto* above = std::ranges::upper_bound(values, limit);
  return above == values.begin() ? *above : *(above - 1);
}

}  // namespace clsweep::gemm
