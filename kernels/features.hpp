#pragma once

#include <cmath>
#include <optional>

#include "kernels/types.hpp"

namespace clsweep {

// Where a problem lies among those of its kind. Two are as far apart as the sum of their gaps along
// the axes, and have no distance if a gap is beyond its axis's reach.
struct Features {
  static constexpr std::size_t max_axes = 15;
  static constexpr double unlimited = 1e9;

  std::array<double, max_axes> position{};
  std::array<double, max_axes> reach{};
  std::size_t axes = 0;
  std::int64_t epilogue = 0;  // stands for what is done with the sums, which matters little

  void add(double value, double weight, double most = unlimited) {
    position.at(axes) = value * weight;
    reach.at(axes++) = most * weight;
  }
  void add_size(std::int64_t size, double weight, double max_doublings = unlimited) {
    add(std::log2(static_cast<double>(size)), weight, max_doublings);
  }
  void add_flag(bool flag, double weight) { add(flag ? 1 : 0, weight); }
};

inline std::optional<double> distance(const Features& a, const Features& b) {
  constexpr double rounding = 1e-9;
  double total = a.epilogue == b.epilogue ? 0 : 0.1;
  for (std::size_t i = 0; i < a.axes; ++i) {
    const double gap = std::abs(a.position[i] - b.position[i]);
    if (gap > a.reach[i] + rounding) return std::nullopt;
    total += gap;
  }
  return total;
}

}  // namespace clsweep
