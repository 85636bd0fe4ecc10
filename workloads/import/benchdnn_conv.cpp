#include <fmt/core.h>

#include "workloads/import/benchdnn.hpp"

namespace clsweep::benchdnn {
namespace {

class Sizes {
 public:
  explicit Sizes(std::string_view text) {
    constexpr std::string_view digits = "0123456789";
    while (!text.empty()) {
      const auto middle = std::min(text.find_first_of(digits), text.size());
      const auto end = std::min(text.find_first_not_of(digits, middle), text.size());
      const std::string key = lower_case(std::string(text.substr(0, middle)));
      const bool spatial =
          key.size() == 2 && contains("iokspd", key.substr(0, 1)) && contains("dhw", key.substr(1));
      if (!spatial && !is_among(key, {"g", "mb", "ic", "oc"}))
        throw InputError(fmt::format("'{:.40}' is no key of a benchdnn convolution", key));
      values_[key] = whole_number(key, text.substr(middle, end - middle));
      text.remove_prefix(std::min(text.find_first_not_of('_', end), text.size()));
    }
  }

  [[nodiscard]] std::int64_t get(const std::string& key, std::int64_t usual) const {
    return values_.contains(key) ? values_.at(key) : usual;
  }

  [[nodiscard]] std::int64_t required(const std::string& key) const {
    if (get(key, 0) == 0) throw InputError(fmt::format("'{}' is missing or 0", key));
    return get(key, 0);
  }

  [[nodiscard]] bool has_axis(const std::string& axis) const {
    return get("s" + axis, 1) != 1 || std::ranges::any_of(std::string("iokpd"), [&](char kind) {
             return get(kind + axis, 0) != 0;
           });
  }

 private:
  std::map<std::string, std::int64_t> values_;
};

Direction direction_from(const Sizes& sizes, const std::string& axis, bool transposed) {
  const std::int64_t pad = sizes.get("p" + axis, 0);
  // Dilation counts the gaps there.
  Direction direction{sizes.required("i" + axis),
                      sizes.required("k" + axis),
                      sizes.get("s" + axis, 1),
                      sizes.get("d" + axis, 0) + 1,
                      pad,
                      pad};
  require_at_least("s" + axis, direction.stride, 1);
  std::int64_t output = sizes.get("o" + axis, 0);
  if (transposed) {
    if (output == 0)
      output = (direction.image - 1) * direction.stride + direction.reach() - 2 * pad;
    std::swap(direction.image, output);
  }
  if (output == 0) return direction;

  const std::int64_t both_pads =
      (output - 1) * direction.stride - direction.image + direction.reach();
  direction.pad_before = sizes.get("p" + axis, both_pads / 2);
  const std::int64_t least_after = both_pads - direction.pad_before;
  if (direction.pad_before < 0 || least_after <= -direction.stride)
    throw Inexpressible(fmt::format("o{} crops the input, which takes negative padding", axis));
  // Up to a stride more is never read. Equal sides are how frameworks state such a layer.
  const std::int64_t spare = direction.pad_before - least_after;
  direction.pad_after = spare >= 0 && spare < direction.stride
                            ? direction.pad_before
                            : std::max<std::int64_t>(least_after, 0);
  return direction;
}

std::optional<ImageLayout> layout_of(std::string_view tag) {
  if (is_among(tag, {"abx", "abc", "abcd", "ncw", "nchw"})) return ImageLayout::nchw;
  if (is_among(tag, {"axb", "acb", "acdb", "nwc", "nhwc"})) return ImageLayout::nhwc;
  if (tag != "any") throw Inexpressible(fmt::format("the layout {:.40}", tag));
  return std::nullopt;
}

ImageLayout layout_from(const Options& options, Import& import) {
  const auto input = layout_of(options.get("stag", "any"));
  const auto output = layout_of(options.get("dtag", "any"));
  if (input && output && input != output) throw Inexpressible("--stag and --dtag differ");
  const ImageLayout layout = input.value_or(output.value_or(ImageLayout::nchw));
  const std::string_view filter = options.get("wtag", "any");
  const bool ours = layout == ImageLayout::nchw
                        ? is_among(filter, {"any", "abx", "abc", "abcd", "abcde", "oihw", "goihw"})
                        : is_among(filter, {"any", "acdb", "abdec", "ohwi", "gohwi"});
  if (!ours) import.drop(fmt::format("--wtag={}", filter));
  return layout;
}

std::int64_t batch_from(const Sizes& sizes, const Options& options) {
  const std::int64_t batch = whole_number("--mb", options.get("mb", "0"));
  return batch != 0 ? batch : sizes.get("mb", 2);
}

}  // namespace

Conv conv_from(std::string_view descriptor, bool transposed, const Options& options,
               Import& import) {
  const Sizes sizes(descriptor);
  if (sizes.has_axis("d")) throw Inexpressible("a 3-D convolution");
  const bool one_row = sizes.has_axis("w") && !sizes.has_axis("h");
  return {.n = batch_from(sizes, options),
          .c = sizes.required(transposed ? "oc" : "ic"),
          .k = sizes.required(transposed ? "ic" : "oc"),
          .y = one_row ? Direction{} : direction_from(sizes, "h", transposed),
          .x = direction_from(sizes, sizes.has_axis("w") ? "w" : "h", transposed),
          .groups = sizes.get("g", 1),
          .layout = layout_from(options, import)};
}

bool only_fits_deconvolution(std::string_view descriptor) {
  const Sizes sizes(descriptor);
  return std::ranges::any_of(std::array{"h", "w"}, [&](const std::string& axis) {
    const std::int64_t input = sizes.get("i" + axis, 0);
    const std::int64_t output = sizes.get("o" + axis, 0);
    const std::int64_t stride = sizes.get("s" + axis, 1);
    const std::int64_t reach = (sizes.get("k" + axis, 1) - 1) * (sizes.get("d" + axis, 0) + 1) + 1;
    if (output <= input || output >= input * stride + reach) return false;
    const std::int64_t both_pads = (output - 1) * stride - input + reach;
    const std::int64_t pad = sizes.get("p" + axis, 0);
    return both_pads > 2 * std::max(pad, reach - 1);
  });
}

Gemm inner_product_from(std::string_view descriptor, const Options& options) {
  const Sizes sizes(descriptor);
  std::int64_t inputs = sizes.required("ic");
  // As in a convolution, an axis that is left out copies the one before it.
  std::int64_t side = 1;
  for (const char* axis : {"id", "ih", "iw"}) {
    side = sizes.get(axis, side);
    inputs = std::min(inputs * side, max_elements + 1);
  }
  return {.m = batch_from(sizes, options),
          .n = sizes.required("oc"),
          .k = inputs,
          .b_transposed = !is_among(options.get("wtag"), {"ba", "io"})};
}

}  // namespace clsweep::benchdnn
