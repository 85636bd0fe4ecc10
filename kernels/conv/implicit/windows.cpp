#include "kernels/conv/implicit/windows.hpp"

#include <fmt/format.h>

#include <bit>
#include <numeric>

namespace clsweep::conv {
namespace {

// One loop of the convolution, and how a turn of it moves through each tensor.
struct Loop {
  std::int64_t turns;
  Extent image;
  Extent filter;
  Extent result;

  [[nodiscard]] const Extent& in(Part part) const {
    return part == Part::image ? image : part == Part::filter ? filter : result;
  }
};

// Loops that together make one dimension of the product.
struct Nest {
  std::vector<Loop> loops;

  [[nodiscard]] std::int64_t size() const {
    std::int64_t product = 1;
    for (const Loop& loop : loops) product *= loop.turns;
    return product;
  }
};

// Each nest is named after the tensor that it does not move through.
struct Loops {
  Nest beside_image;
  Nest beside_filter;
  Nest beside_result;
  Loop origin;

  [[nodiscard]] const Nest& beside(Part part) const {
    return part == Part::image    ? beside_image
           : part == Part::filter ? beside_filter
                                  : beside_result;
  }
};

Nest in_memory_order(bool channels_last, const Loop& x, const Loop& y, const Loop& channel) {
  return {channels_last ? std::vector{channel, x, y} : std::vector{x, y, channel}};
}

Loop images(const Conv& p) { return {.turns = p.n, .image = {.outer = 1}, .result = {.outer = 1}}; }
Loop inputs(const Arrangement& all) {
  return {.turns = all.inputs, .image = {.channel = 1}, .filter = {.channel = 1}};
}
Loop outputs(const Arrangement& all) {
  return {.turns = all.outputs, .filter = {.outer = 1}, .result = {.channel = 1}};
}

Loops over_results(const Conv& p, const Arrangement& arrangement) {
  return {
      .beside_image = {{outputs(arrangement)}},
      .beside_filter = {{{.turns = p.x.result(), .image = {.x = p.x.stride}, .result = {.x = 1}},
                         {.turns = p.y.result(), .image = {.y = p.y.stride}, .result = {.y = 1}},
                         images(p)}},
      .beside_result =
          in_memory_order(arrangement.channels_last,
                          {.turns = p.x.filter, .image = {.x = p.x.dilation}, .filter = {.x = 1}},
                          {.turns = p.y.filter, .image = {.y = p.y.dilation}, .filter = {.y = 1}},
                          inputs(arrangement)),
      .origin = {.image = {.y = -p.y.pad_before, .x = -p.x.pad_before}}};
}

// For backward-data, the padded image is cut into cells of one stride. The pixel at `phase` within
// a cell gets the taps phase, phase + stride, ... from the results of its own and earlier cells. So
// phases read the same results, and are further rows of one product.
struct Share {
  std::int64_t first_phase;
  std::int64_t phases;
  std::int64_t first_tap;  // counted within a phase
  std::int64_t taps;
};

// Where the stride does not divide the filter, the first phases have one tap more. Unless the
// others are padded, a second product takes either those phases, or that last tap.
std::vector<Share> shares_of(const Direction& d, UnevenTaps uneven, bool by_taps) {
  const auto [taps, longer] = std::div(d.filter, d.stride);
  if (longer == 0) return {{0, d.stride, 0, taps}};
  if (taps == 0) return {{0, longer, 0, 1}};
  if (uneven == UnevenTaps::padded) return {{0, d.stride, 0, taps + 1}};
  if (by_taps) return {{0, d.stride, 0, taps}, {0, longer, taps, 1}};
  return {{0, longer, 0, taps + 1}, {longer, d.stride - longer, 0, taps}};
}

// The cells in which a share has pixels of the image.
struct Cells {
  std::int64_t first;
  std::int64_t count;
};

Cells cells_of(const Direction& d, const Share& share) {
  const std::int64_t end_phase = d.stride > d.filter ? d.stride : share.first_phase + share.phases;
  const std::int64_t first = (d.pad_before + d.stride - end_phase) / d.stride;
  return {first, (d.pad_before + d.image + d.stride - 1 - share.first_phase) / d.stride - first};
}

Loops over_cells(const Conv& p, const Arrangement& arrangement, const Share& y, const Share& x) {
  const Cells down = cells_of(p.y, y);
  const Cells across = cells_of(p.x, x);
  return {
      .beside_image = in_memory_order(
          arrangement.channels_last,
          {.turns = x.taps, .filter = {.x = p.x.stride}, .result = {.x = -p.x.dilation}},
          {.turns = y.taps, .filter = {.y = p.y.stride}, .result = {.y = -p.y.dilation}},
          outputs(arrangement)),
      .beside_filter = {{{.turns = across.count, .image = {.x = p.x.stride}, .result = {.x = 1}},
                         {.turns = down.count, .image = {.y = p.y.stride}, .result = {.y = 1}},
                         images(p)}},
      .beside_result = in_memory_order(
          p.layout == ImageLayout::nhwc, {.turns = x.phases, .image = {.x = 1}, .filter = {.x = 1}},
          {.turns = y.phases, .image = {.y = 1}, .filter = {.y = 1}}, inputs(arrangement)),
      .origin = {.image = {.y = down.first * p.y.stride + y.first_phase - p.y.pad_before,
                           .x = across.first * p.x.stride + x.first_phase - p.x.pad_before},
                 .filter = {.y = y.first_tap * p.y.stride + y.first_phase,
                            .x = x.first_tap * p.x.stride + x.first_phase},
                 .result = {.y = down.first - y.first_tap, .x = across.first - x.first_tap}}};
}

bool leaves_bounds(const Loops& all, Part part, const Extent& sizes,
                   std::int64_t Extent::* direction) {
  std::int64_t lowest = all.origin.in(part).*direction;
  std::int64_t highest = lowest;
  for (const Nest* nest : {&all.beside_image, &all.beside_filter, &all.beside_result}) {
    for (const Loop& loop : nest->loops) {
      const std::int64_t travel = (loop.turns - 1) * (loop.in(part).*direction);
      (travel < 0 ? lowest : highest) += travel;
    }
  }
  return lowest < 0 || highest >= sizes.*direction;
}

// Digits that continue each other in memory become one, which saves a division.
Axis axis_of(const Nest& nest, const std::function<Spot(const Loop&)>& step_of) {
  Axis axis;
  for (const Loop& loop : nest.loops) {
    // The last stays even with one turn, so that the size of the batch never changes the program.
    if (loop.turns == 1 && &loop != &nest.loops.back()) continue;
    const Spot step = step_of(loop);
    const auto continues = [&](const Digit& last) {
      return step.offset == last.step.offset * last.radix && step.y == last.step.y * last.radix &&
             step.x == last.step.x * last.radix;
    };
    if (!axis.empty() && continues(axis.back())) {
      axis.back().radix *= loop.turns;
    } else {
      axis.push_back({loop.turns, step});
    }
  }
  return axis;
}

Window window_of(const Conv& p, const Arrangement& arrangement, const Loops& all, Part part,
                 const Nest& rows, const Nest& columns) {
  const Extent sizes = sizes_of(p, part);
  const Storage& storage = arrangement.storage.at(part);
  // A filter's gradient has no padding, so its bounds serve to leave out the channels of zeros.
  const Extent channels{.y = p.k / p.groups, .x = p.c / p.groups};
  const bool by_channels = part == Part::filter && p.pass == Pass::backward_filter &&
                           (arrangement.outputs > channels.y || arrangement.inputs > channels.x);
  const bool bounded = by_channels || leaves_bounds(all, part, sizes, &Extent::y) ||
                       leaves_bounds(all, part, sizes, &Extent::x);
  const auto step_of = [&](const Loop& loop) {
    const Extent& step = loop.in(part);
    const std::int64_t offset = offset_of(step, storage.strides);
    if (by_channels) return Spot{offset, step.outer, step.channel};
    return Spot{offset, bounded ? step.y : 0, bounded ? step.x : 0};
  };
  const std::int64_t group_stride = p.groups == 1 ? 0 : storage.group_stride;
  return {part,
          axis_of(rows, step_of),
          axis_of(columns, step_of),
          step_of(all.origin),
          group_stride,
          storage.elements - (p.groups - 1) * group_stride,
          bounded,
          (by_channels ? channels : sizes).y,
          (by_channels ? channels : sizes).x};
}

// Nothing if it is too large to index.
std::optional<ImplicitProduct> product_of(const Conv& problem, const Arrangement& arrangement,
                                          const Loops& all, bool adds_to_output) {
  // B gives C its columns, which must run along the output's contiguous direction.
  Part a = part_in(problem, Role::a);
  Part b = part_in(problem, Role::b);
  const Part c = part_in(problem, Role::c);
  if (b == Part::filter && problem.layout == ImageLayout::nchw) std::swap(a, b);

  const Nest& rows = all.beside(b);
  const Nest& columns = all.beside(a);
  const Nest& depth = all.beside(c);
  if (std::max({rows.size(), columns.size(), depth.size()}) > max_elements) return std::nullopt;
  ImplicitProduct view{.a = window_of(problem, arrangement, all, a, rows, depth),
                       .b = window_of(problem, arrangement, all, b, columns, depth),
                       .c = window_of(problem, arrangement, all, c, rows, columns),
                       .adds_to_output = adds_to_output};
  view.product = {.m = rows.size(),
                  .n = columns.size(),
                  .k = depth.size(),
                  .batch = problem.groups,
                  .type = problem.type,
                  .a_transposed = !view.a.runs_along_columns(),
                  .b_transposed = view.b.runs_along_columns(),
                  .bias = !problem.bias       ? Bias::none
                          : a == Part::filter ? Bias::per_row
                                              : Bias::per_column,
                  .activation = problem.activation};
  return view;
}

// Zeros and ones are the structure of a pass, which the compiler must see.
std::string spot_text(const Spot& spot, Geometry& geometry) {
  std::vector<std::string> numbers;
  for (const std::int64_t value : {spot.offset, spot.y, spot.x}) {
    numbers.push_back(std::abs(value) <= 1 ? std::to_string(value) : geometry(value));
  }
  return fmt::format("{{{}}}", fmt::join(numbers, ", "));
}

std::string axis_text(const Axis& axis, Geometry& geometry) {
  std::vector<std::string> digits;
  for (const auto& [radix, step] : axis) {
    std::vector<std::string> fields{"1", "0", "0"};
    if (digits.size() + 1 < axis.size()) {
      // Exact for every index below 2^31.
      const auto bits = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(radix - 1)));
      const auto multiplier =
          static_cast<std::int32_t>((std::int64_t{1} << (31 + bits)) / radix + 1);
      fields = {geometry(radix), geometry(multiplier), geometry(bits - 1)};
    }
    fields.push_back(spot_text(step, geometry));
    digits.push_back(fmt::format("{{{}}}", fmt::join(fields, ", ")));
  }
  return fmt::format("{{{}, {}}}", axis.size(), fmt::join(digits, ", "));
}

}  // namespace

bool Window::runs_along_columns() const {
  return std::abs(columns.front().step.offset) <= std::abs(rows.front().step.offset);
}

std::int64_t Window::run_length(bool along_columns, std::int64_t offset) const {
  const Digit& fastest = (along_columns ? columns : rows).front();
  if (fastest.step.offset != 1 || fastest.step.x != 0 || fastest.step.y != 0) return 1;
  std::int64_t length =
      gemm::common_alignment({offset, origin.offset, group_stride, fastest.radix});
  for (const Axis* axis : {&rows, &columns}) {
    for (const Digit& digit : *axis) {
      if (&digit != &fastest) length = std::gcd(length, digit.step.offset);
    }
  }
  return length;
}

std::string Window::text(Geometry& geometry) const {
  const std::vector<std::string> fields{geometry(group_stride),
                                        geometry.at_run_time(elements),
                                        bounded ? "true" : "false",
                                        geometry(height),
                                        geometry(width),
                                        axis_text(rows, geometry),
                                        axis_text(columns, geometry),
                                        spot_text(origin, geometry)};
  return fmt::format("{{{}}}", fmt::join(fields, ", "));
}

std::string matrices_text(const Placement& place, Geometry& geometry) {
  const std::string ld = geometry.at_run_time(place.ld);
  return "{.rows = {1, {.step = {" + ld + "}}}, .columns = {1, {.step = {1}}}, .group_stride = " +
         geometry.at_run_time(place.stride) + "}";
}

bool covers_output(const Conv& problem) {
  return problem.pass != Pass::backward_data ||
         (problem.y.stride <= problem.y.filter && problem.x.stride <= problem.x.filter);
}

bool has_uneven_taps(const Conv& problem) {
  const auto uneven = [](const Direction& d) {
    return d.filter > d.stride && d.filter % d.stride != 0;
  };
  return problem.pass == Pass::backward_data && (uneven(problem.y) || uneven(problem.x));
}

std::vector<ImplicitProduct> as_products(const Conv& problem, UnevenTaps taps,
                                         const Arrangement& arrangement) {
  if (problem.pass != Pass::backward_data) {
    const auto only = product_of(problem, arrangement, over_results(problem, arrangement), false);
    return only ? std::vector{*only} : std::vector<ImplicitProduct>();
  }
  for (const Direction& direction : {problem.y, problem.x}) {
    if (direction.stride > 1 && direction.dilation > 1) return {};
  }
  // Few channels fill a tile only with all their phases. Adding up in C would round narrow types
  // more than once, and finish a sum twice.
  constexpr std::int64_t few_channels = 4;
  const bool by_taps = problem.type == Type::f32 && problem.c / problem.groups <= few_channels &&
                       !has_epilogue(problem);
  std::vector<ImplicitProduct> views;
  for (const Share& y : shares_of(problem.y, taps, by_taps)) {
    for (const Share& x : shares_of(problem.x, taps, by_taps)) {
      if (cells_of(problem.y, y).count == 0 || cells_of(problem.x, x).count == 0) continue;
      const bool adds = !covers_output(problem) || y.first_tap > 0 || x.first_tap > 0;
      auto view = product_of(problem, arrangement, over_cells(problem, arrangement, y, x), adds);
      if (!view) return {};
      if (problem.bias && problem.y.stride * problem.x.stride > 1) {
        view->bias_sharing = {problem.layout == ImageLayout::nhwc ? 1 : y.phases * x.phases,
                              arrangement.inputs};
      }
      views.push_back(*view);
    }
  }
  return views;
}

}  // namespace clsweep::conv
