#pragma once

#include <compare>
#include <optional>
#include <vector>

#include "kernels/features.hpp"
#include "kernels/field.hpp"
#include "kernels/tensor.hpp"

namespace clsweep {

enum class Pass : std::uint8_t { forward, backward_data, backward_filter };
inline constexpr Names<Pass, 3> pass_names{{"fwd", "bwd-data", "bwd-filter"}};

// Filters are KCRS with the first, and KRSC with the second.
enum class ImageLayout : std::uint8_t { nchw, nhwc };
inline constexpr Names<ImageLayout, 2> image_layout_names{{"nchw", "nhwc"}};

// The geometry along the height, or along the width.
struct Direction {
  std::int64_t image = 1;
  std::int64_t filter = 1;
  std::int64_t stride = 1;
  std::int64_t dilation = 1;
  std::int64_t pad_before = 0;
  std::int64_t pad_after = 0;

  [[nodiscard]] std::int64_t reach() const { return (filter - 1) * dilation + 1; }
  [[nodiscard]] std::int64_t padded() const { return image + pad_before + pad_after; }
  [[nodiscard]] std::int64_t result() const { return (padded() - reach()) / stride + 1; }

  auto operator<=>(const Direction&) const = default;
};

// A two-dimensional convolution as neural networks mean it, in which the filter is not flipped.
struct Conv {
  static constexpr std::string_view name = "conv";

  std::int64_t n = 1;
  std::int64_t c = 1;
  std::int64_t k = 1;
  Direction y;
  Direction x;
  std::int64_t groups = 1;
  Type type = Type::f32;
  ImageLayout layout = ImageLayout::nchw;
  Pass pass = Pass::forward;
  bool bias = false;
  Activation activation = Activation::none;
  bool constant_filter = false;

  [[nodiscard]] bool is_depthwise() const { return groups == c && groups == k; }

  auto operator<=>(const Conv&) const = default;
};

inline constexpr Names<bool, 2> constant_filter_names{{"none", "filter"}};

// In the order in which they are printed.
constexpr auto fields_of(const Conv& /*problem*/) {
  using Row = Rows<Conv>;
  return std::array{
      Row::size<&Conv::n>("n").or_range(),
      Row::size<&Conv::c>("c"),
      Row::size<&Conv::y, &Direction::image>("h").or_range(),
      Row::size<&Conv::x, &Direction::image>("w").or_range(),
      Row::size<&Conv::k>("k"),
      Row::size<&Conv::y, &Direction::filter>("r"),
      Row::size<&Conv::x, &Direction::filter>("s"),
      Row::optional_sizes("stride", "a stride", 1,
                          Row::member<&Conv::y, &Direction::stride>("stride_h"),
                          Row::member<&Conv::x, &Direction::stride>("stride_w")),
      Row::optional_sizes("pad", "padding", 0,
                          Row::member<&Conv::y, &Direction::pad_before>("pad_top"),
                          Row::member<&Conv::x, &Direction::pad_before>("pad_left"),
                          Row::member<&Conv::y, &Direction::pad_after>("pad_bottom"),
                          Row::member<&Conv::x, &Direction::pad_after>("pad_right")),
      Row::optional_sizes("dilation", "a dilation", 1,
                          Row::member<&Conv::y, &Direction::dilation>("dilation_h"),
                          Row::member<&Conv::x, &Direction::dilation>("dilation_w")),
      Row::optional_sizes("groups", "groups", 1, Row::member<&Conv::groups>("groups")),
      Row::choice<&Conv::type>("type", input_type_names).except(Type::f64, Type::i8),
      Row::choice<&Conv::layout>("layout", image_layout_names),
      Row::choice<&Conv::pass>("pass", pass_names).or_all(),
      Row::choice<&Conv::bias>("bias", flag_names),
      Row::choice<&Conv::activation>("act", activation_names),
      Row::choice<&Conv::constant_filter>("const", constant_filter_names),
  };
}

// Sizes that follow from the keys, and that family files may use too.
constexpr std::array<Member<Conv>, 2> derived_sizes(const Conv& /*problem*/) {
  return {{{"out_h", [](const Conv& p) { return p.y.result(); }},
           {"out_w", [](const Conv& p) { return p.x.result(); }}}};
}

// The three tensors of the forward pass. A backward pass has gradients in the place of two.
enum class Part : std::uint8_t { image, filter, result };
inline constexpr Names<Part, 3> part_names{{"the input", "the filter", "the output"}};

// The part that the pass writes has the role C.
Part part_in(const Conv& problem, Role role);
Role role_of(const Conv& problem, Part part);

// A part's sizes, or a step within it. `outer` counts images, or a filter's output channels.
struct Extent {
  std::int64_t outer = 0;
  std::int64_t channel = 0;
  std::int64_t y = 0;
  std::int64_t x = 0;
};

Extent sizes_of(const Conv& problem, Part part);
// In elements.
Extent strides_of(const Conv& problem, Part part);
std::int64_t offset_of(const Extent& step, const Extent& strides);

inline bool has_epilogue(const Conv& problem) {
  return problem.bias || problem.activation != Activation::none;
}

// The most products that are added up for one element that the pass writes.
std::int64_t terms_of(const Conv& problem);

// Throws an InputError that names the key at fault.
void validate(const Conv& problem);

// See problem.hpp.
Tensor tensor(const Conv& problem, Role role);
double flops(const Conv& problem);
Features features(const Conv& problem);
std::optional<Conv> halved(Conv problem);
std::vector<Conv> with_each_constant(const Conv& problem);
std::vector<Conv> backward_passes(const Conv& problem);
std::vector<Awkward<Conv>> awkward_problems(const Conv& problem);
Conv round_problem(const Conv& problem);

}  // namespace clsweep
