// How a pass is cut into squares, and the products between their transforms. See squares.cl.
#pragma once

#include <array>

#include "kernels/conv/conv.hpp"
#include "kernels/gemm/gemm.hpp"

namespace clsweep::conv {

enum class Transform : std::uint8_t { of_input, of_filter, of_result };

// One tensor cut into squares.
struct Squares {
  Role role;
  Transform transform;
  Extent sizes;  // of one group
  Extent steps;
  std::int64_t group_step;
  Extent first;  // the place of the first square
  std::int64_t down = 1;
  std::int64_t across = 1;
  std::int64_t count;
  bool channels_last;
  bool turned = false;

  [[nodiscard]] std::int64_t plane() const { return sizes.channel * count; }
};

struct Scheme {
  std::array<Squares, 3> tensors;  // by role
  Gemm product;
  bool swapped;  // whether the tensor in the role B is the product's A
};

// `in_vectors` is for a core whose work-items fill the SIMD lanes themselves.
Scheme scheme_of(const Conv& problem, std::int64_t tile, bool in_vectors);

}  // namespace clsweep::conv
