#include "kernels/conv/winograd/scheme.hpp"

namespace clsweep::conv {
namespace {

// Of an image or a result. `covered` is the size of the one that is cut without overlaps.
Squares squares_of_pixels(const Conv& p, Part part, const Extent& covered, std::int64_t tile,
                          bool in_vectors) {
  Squares squares{.role = role_of(p, part),
                  .transform = Transform::of_result,
                  .sizes = sizes_of(p, part),
                  .steps = strides_of(p, part),
                  .down = ceil_div(covered.y, tile),
                  .across = ceil_div(covered.x, tile),
                  .channels_last = p.layout == ImageLayout::nhwc};
  squares.sizes.channel /= p.groups;
  squares.group_step = squares.sizes.channel * squares.steps.channel;
  squares.count = round_up(p.n * squares.down * squares.across, in_vectors ? 1 : 4);
  return squares;
}

// Transformed, a filter is [k][c]. A GPU's forward pass has it as [c][k], which its core reads
// best.
Squares squares_of_filter(const Conv& p, bool in_vectors) {
  Squares squares{.role = role_of(p, Part::filter),
                  .transform = Transform::of_filter,
                  .sizes = sizes_of(p, Part::filter),
                  .steps = strides_of(p, Part::filter),
                  .count = p.k / p.groups,
                  .channels_last = p.pass != Pass::forward || in_vectors,
                  .turned = p.pass == Pass::backward_data};
  squares.sizes.outer = squares.count;
  squares.group_step = squares.count * squares.steps.outer;
  return squares;
}

}  // namespace

std::int64_t Scheme::points_of_pixels() const {
  std::int64_t points = 0;
  for (const Squares& squares : tensors) {
    if (!squares.of_filter()) points += product.batch * squares.plane();
  }
  return points;
}

Scheme scheme_of(const Conv& problem, std::int64_t tile, bool in_vectors) {
  const Conv& p = problem;
  const Squares filter = squares_of_filter(p, in_vectors);
  // Backward-data is the forward pass of the gradient, with the filter turned round.
  const Part input = filter.turned ? Part::result : Part::image;
  const Part output = filter.turned ? Part::image : Part::result;
  const Squares outputs = squares_of_pixels(p, output, sizes_of(p, output), tile, in_vectors);
  Squares inputs = squares_of_pixels(p, input, sizes_of(p, output), tile, in_vectors);
  const auto first = [&](const Direction& d) {
    return filter.turned ? d.pad_before - (d.filter - 1) : -d.pad_before;
  };
  inputs.transform = Transform::of_input;
  inputs.first = {.y = first(p.y), .x = first(p.x)};

  const std::int64_t points = tile + p.y.filter - 1;
  const std::int64_t batch = points * points * p.groups;
  const std::int64_t from = inputs.sizes.channel;
  const std::int64_t to = outputs.sizes.channel;
  const bool nhwc = p.layout == ImageLayout::nhwc;
  if (p.pass == Pass::backward_filter) {
    return {{outputs, inputs, filter},
            {.m = to,
             .n = from,
             .k = inputs.count,
             .batch = batch,
             .a_transposed = nhwc,
             .b_transposed = !nhwc},
            false};
  }
  const bool k_major = p.pass == Pass::forward && filter.channels_last;
  const Gemm product =
      nhwc ? Gemm{.m = inputs.count, .n = to, .k = from, .batch = batch, .b_transposed = k_major}
           : Gemm{.m = to, .n = inputs.count, .k = from, .batch = batch, .a_transposed = !k_major};
  return {{inputs, filter, outputs}, product, !nhwc};
}

Scheme scheme_of_slice(Conv problem, std::int64_t first, std::int64_t images, std::int64_t tile,
                       bool in_vectors) {
  problem.n = images;
  Scheme scheme = scheme_of(problem, tile, in_vectors);
  for (Squares& squares : scheme.tensors) {
    if (!squares.of_filter()) squares.skipped = first * squares.steps.outer;
  }
  return scheme;
}

}  // namespace clsweep::conv
