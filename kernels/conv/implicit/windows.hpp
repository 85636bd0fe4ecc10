// A convolution's pass as a product of windows onto its tensors. windows.cl explains the terms.
#pragma once

#include "kernels/conv/implicit/arrangement.hpp"
#include "kernels/gemm/common/planner.hpp"

namespace clsweep::conv {

struct Spot {
  std::int64_t offset = 0;
  std::int64_t y = 0;
  std::int64_t x = 0;
};

struct Digit {
  std::int64_t radix;
  Spot step;
};

using Axis = std::vector<Digit>;  // the fastest digit first

struct Window {
  Part part;
  Axis rows;
  Axis columns;
  Spot origin;
  std::int64_t group_stride;
  std::int64_t elements;  // from the last group's start on
  bool bounded;
  std::int64_t height;
  std::int64_t width;

  // Whether its columns lie closer together than its rows.
  [[nodiscard]] bool runs_along_columns() const;
  // The length of the aligned, contiguous runs along that direction, up to alignment_period.
  [[nodiscard]] std::int64_t run_length(bool along_columns, std::int64_t offset) const;
  // As an initialiser in OpenCL C.
  [[nodiscard]] std::string text(Geometry& geometry) const;
};

// The initialiser of a window that shows plain matrices.
std::string matrices_text(const Placement& place, Geometry& geometry);

struct ImplicitProduct {
  Gemm product;
  Window a;
  Window b;
  Window c;
  bool adds_to_output;  // to what an earlier launch has left there, in place of scaling by beta
  // If backward-data's phases share their channels' biases: how many come in a run, and the
  // channels.
  std::optional<std::pair<std::int64_t, std::int64_t>> bias_sharing;
};

// False if some elements get no term, so that no product writes them.
bool covers_output(const Conv& problem);

// Where a stride does not divide the filter, backward-data's pixels have unequal numbers of taps.
// One product with zeros for the missing taps is fastest, but makes NaN of an infinite gradient.
enum class UnevenTaps : std::uint8_t { padded, apart };
bool has_uneven_taps(const Conv& problem);

// To be run in turn. None for backward-data with both a stride and a dilation in one direction.
std::vector<ImplicitProduct> as_products(const Conv& problem, UnevenTaps taps,
                                         const Arrangement& arrangement);

}  // namespace clsweep::conv
