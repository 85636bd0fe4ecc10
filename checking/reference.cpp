#include "checking/reference.hpp"

#include <fmt/core.h>

#include <cmath>
#include <numbers>

#include "checking/numbers.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace clsweep {
namespace {

double activated(Activation activation, double x) {
  const auto gated = [x](double gate) { return gate == 0 ? 0 : x * gate; };
  switch (activation) {
    case Activation::relu:
      return std::max(x, 0.0);
    case Activation::relu6:
      return std::clamp(x, 0.0, 6.0);
    case Activation::tanh:
      return std::tanh(x);
    case Activation::sigmoid:
      return 1 / (1 + std::exp(-x));
    case Activation::gelu:
      return gated((1 + std::erf(x / std::numbers::sqrt2)) / 2);
    case Activation::silu:
      return gated(1 / (1 + std::exp(-x)));
    case Activation::gelu_tanh:
      return gated((1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x))) /
                   2);
    case Activation::leaky_relu:
      return x < 0 ? Reference::slope * x : x;
    case Activation::hardswish:
      return gated(std::clamp(x + 3, 0.0, 6.0) / 6);
    case Activation::mish:
      return gated(std::tanh(std::log1p(std::exp(x))));
    default:
      return x;
  }
}

}  // namespace

std::uint64_t scramble(Role role, std::uint64_t a, std::uint64_t b) {
  const std::array<std::uint64_t, 2> key{a, b};
  return XXH3_64bits_withSeed(key.data(), sizeof key, static_cast<std::uint64_t>(role));
}

std::unique_ptr<Reference> make_reference(const Problem& problem, const Call& call, Inputs inputs,
                                          Scaling scaling) {
  return by_operation(
      problem, [&](const Gemm& gemm) { return make_gemm_reference(gemm, call, inputs, scaling); },
      [&](const Conv& conv) { return make_conv_reference(conv, call, inputs, scaling); });
}

Reference::Reference(const Arithmetic& arithmetic, Inputs inputs, Scaling scaling)
    : arithmetic_(arithmetic), inputs_(inputs) {
  if (inputs == Inputs::non_finite && arithmetic.input == Type::i8) inputs_ = Inputs::integer;
  if (scaling.accumulates && scaling.takes_beta) beta_ = -1;
  if (!scaling.takes_alpha) return;
  if (scaling.accumulates) alpha_ = 2;
  // Saturated outputs would hide wrong sums, so those are scaled into the range that matters.
  const double typical_sum = typical_term() * std::sqrt(arithmetic.terms);
  const auto scale_to = [&](double wanted) {
    alpha_ = std::exp2(std::round(std::log2(wanted / typical_sum)));
  };
  if (arithmetic.output == Type::i8 || (arithmetic.output == Type::f16 && typical_sum > 1000))
    scale_to(40);
  if (arithmetic.activation >= Activation::relu6 && arithmetic.output != Type::i32) scale_to(2);
}

double Reference::typical_term() const {
  if (inputs_ != Inputs::real) return 2.5;
  return arithmetic_.input == Type::i8 ? 5500 : 0.33;
}

std::byte Reference::poison() const {
  return arithmetic_.input == Type::i8 ? std::byte{0x55} : std::byte{0xff};
}

double Reference::input(Role role, std::uint64_t pattern, std::uint64_t position) const {
  const std::uint64_t bits = scramble(role, pattern, position);
  if (inputs_ != Inputs::real) return std::array{-2, -1, 1, 2}.at(bits % 4);
  if (arithmetic_.input == Type::i8) return static_cast<std::int8_t>(bits);
  return rounded_to(arithmetic_.input, static_cast<double>(bits >> 11) * 0x1p-52 - 1);
}

double Reference::non_finite(std::uint64_t bits) {
  using Limits = std::numeric_limits<double>;
  return std::array{Limits::infinity(), -Limits::infinity(), Limits::quiet_NaN()}.at(bits % 3);
}

std::int64_t Reference::place_among(std::int64_t count, std::uint64_t bits) {
  const auto any = static_cast<std::int64_t>(bits / 4 % count);
  return std::array<std::int64_t, 4>{0, count - 1, count - 1, any}.at(bits % 4);
}

// For one chain of additions, each of which rounds a running sum. That wanders from 0 to the total.
double Reference::error_of_half_sum(double sum, double root_squares) const {
  constexpr double largest_exact_integer = 2048, smallest_normal = 0x1p-14;
  const double furthest = std::abs(sum) + 3 * root_squares;
  if (!std::isfinite(furthest)) return 0;
  // Scales of quantised weights give fractions.
  const bool is_whole = inputs_ != Inputs::real && !arithmetic_.may_round_weights;
  if (is_whole && furthest <= largest_exact_integer) return 0;
  // A device may flush a small product to zero.
  return (2 + std::sqrt(arithmetic_.terms)) *
         (1.5 * unit_roundoff(Type::f16) * furthest + smallest_normal);
}

double Reference::error_of_direct_sum(double sum, double root_squares) const {
  const Type type = arithmetic_.input;
  if (arithmetic_.half_sums) return error_of_half_sum(sum, root_squares);
  if (inputs_ != Inputs::real || type == Type::i8) return 0;
  // Rounding errors of a long sum mostly cancel, but tensor cores truncate, and theirs add up.
  const double root_terms = std::sqrt(arithmetic_.terms);
  const double error =
      unit_roundoff(sum_type(type)) * (8 + 2 * root_terms) * root_terms * root_squares;
  const double of_a_term = type == Type::tf32              ? 0x1p-9
                           : arithmetic_.may_round_weights ? 2 * unit_roundoff(type)
                                                           : 0;
  return error + of_a_term * (std::abs(sum) + 3 * root_squares);
}

Reference::Expected Reference::finish(double sum, double sum_error, double old, double bias) const {
  const Type output = arithmetic_.output;
  const double value = activated(arithmetic_.activation, alpha_ * sum + beta_ * old + bias);
  if (!std::isfinite(value)) return {value, 0, std::isnan(value)};
  const bool smooth = arithmetic_.activation >= Activation::tanh;
  if (output == Type::i32 || (inputs_ != Inputs::real && sum_error == 0 && !smooth))
    return {rounded_to(output, value), 0};

  // OpenCL allows its functions 16 units in the last place.
  const double steepest = arithmetic_.activation == Activation::hardswish ? 1.5 : 1.2;
  const double magnitude =
      std::isinf(sum) ? 0 : std::abs(alpha_ * sum) + std::abs(beta_ * old) + std::abs(bias);
  const double error =
      steepest * alpha_ * sum_error +
      unit_roundoff(sum_type(arithmetic_.input)) * (smooth ? 64 * (magnitude + 1) : 4 * magnitude);
  if (output == Type::i8) return {std::clamp(value, -128.0, 127.0), error + 0.5};
  const double smallest_step = output == Type::f16 ? 0x1p-24 : 0;
  return {value, error + unit_roundoff(output) * (std::abs(value) + error) + smallest_step};
}

std::string Reference::stray_write(std::span<const std::byte> gap, std::int64_t first) const {
  const auto stray =
      std::ranges::find_if(gap, [unused = poison()](std::byte byte) { return byte != unused; });
  if (stray == gap.end()) return "";
  return fmt::format("it wrote outside C, at element {} from C's first",
                     first + (stray - gap.begin()) / size_of(arithmetic_.output));
}

std::string Reference::mismatch(const std::string& element, double value,
                                const Expected& expected) {
  return fmt::format("{} is {:.9g}, not {:.9g} within {:.2g}", element, value, expected.value,
                     expected.tolerance);
}

}  // namespace clsweep
