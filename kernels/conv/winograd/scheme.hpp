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
  std::int64_t skipped = 0;  // the elements of the images before the slice
  Extent first;              // the place of the first square
  std::int64_t down = 1;
  std::int64_t across = 1;
  std::int64_t count;
  bool channels_last;
  bool turned = false;

  [[nodiscard]] std::int64_t plane() const { return sizes.channel * count; }
  [[nodiscard]] bool of_filter() const { return transform == Transform::of_filter; }
};

struct Scheme {
  std::array<Squares, 3> tensors;  // by role
  Gemm product;
  bool swapped;  // whether the tensor in the role B is the product's A

  // How many transformed values the image and the result have.
  [[nodiscard]] std::int64_t points_of_pixels() const;
};

// `in_vectors` is for a core whose work-items fill the SIMD lanes themselves.
Scheme scheme_of(const Conv& problem, std::int64_t tile, bool in_vectors);

// Of only `images` of the batch, from the image `first` on.
Scheme scheme_of_slice(Conv problem, std::int64_t first, std::int64_t images, std::int64_t tile,
                       bool in_vectors);

}  // namespace clsweep::conv
