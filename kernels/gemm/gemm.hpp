#pragma once

#include <compare>
#include <optional>
#include <vector>

#include "kernels/features.hpp"
#include "kernels/field.hpp"
#include "kernels/tensor.hpp"

namespace clsweep {

enum class Layout : std::uint8_t { row, column };
inline constexpr Names<Layout, 2> layout_names{{"row", "col"}};

enum class Bias : std::uint8_t { none, per_column, per_row };
inline constexpr Names<Bias, 3> bias_names{{"0", "1", "m"}};

// The operand that does not change between calls, as a model's weights do not.
enum class Constant : std::uint8_t { none, a, b };
inline constexpr Names<Constant, 3> constant_names{{"none", "a", "b"}};

// What i8 inputs give.
enum class IntegerOutput : std::uint8_t { i32, i8, f32, f16 };
inline constexpr Names<IntegerOutput, 4> integer_output_names{{"i32", "i8", "f32", "f16"}};

// The type of B, where it is not that of A.
enum class Weights : std::uint8_t { none, f16, bf16, q8_0, q4_0, q5_0, q4_k, q6_k };
inline constexpr Names<Weights, 8> weights_names{
    {"same", "f16", "bf16", "q8_0", "q4_0", "q5_0", "q4_k", "q6_k"}};

// The narrowest type that the caller allows for running sums.
inline constexpr Names<bool, 2> sum_names{{"f32", "f16"}};

// C = act(alpha * scale * A * B + beta * C + bias), where A is m x k and B is k x n.
struct Gemm {
  static constexpr std::string_view name = "gemm";

  std::int64_t m = 1;
  std::int64_t n = 1;
  std::int64_t k = 1;
  std::int64_t batch = 1;
  Type type = Type::f32;
  IntegerOutput out = IntegerOutput::i32;
  Layout layout = Layout::row;
  bool a_transposed = false;
  bool b_transposed = false;
  Bias bias = Bias::none;
  Activation activation = Activation::none;
  Constant constant = Constant::none;
  Bias scale = Bias::none;
  Weights weights = Weights::none;
  bool a_is_weights = false;  // only after as_row_major()
  bool half_sums = false;     // allowed, but a kernel may still add in f32

  // That of the weights, or else `type`.
  [[nodiscard]] Type weights_type() const;
  [[nodiscard]] bool has_blocks() const { return is_quantised(weights_type()); }
  // Weights that have the type of A are an ordinary B.
  void set_weights(Weights given);

  auto operator<=>(const Gemm&) const = default;
};

// In the order in which they are printed.
constexpr auto fields_of(const Gemm& /*problem*/) {
  using Row = Rows<Gemm>;
  const auto is_i8 = [](const Gemm& p) { return p.type == Type::i8; };
  const auto is_f16 = [](const Gemm& p) { return p.type == Type::f16; };
  return std::array{
      Row::size<&Gemm::m>("m").or_range(),
      Row::size<&Gemm::n>("n").or_range(),
      Row::size<&Gemm::k>("k").or_range(),
      Row::optional_sizes("batch", "a batch", 1, Row::member<&Gemm::batch>("batch")).or_range(),
      Row::choice<&Gemm::type>("type", input_type_names),
      Row::choice<&Gemm::weights>("btype", weights_names).set_by([](Gemm& p, std::int64_t word) {
        p.set_weights(static_cast<Weights>(word));
      }),
      Row::choice<&Gemm::out>("out", integer_output_names).only_for("type=i8", is_i8),
      Row::choice<&Gemm::scale>("scale", bias_names).only_for("type=i8", is_i8),
      Row::choice<&Gemm::half_sums>("sum", sum_names).only_for("type=f16", is_f16),
      Row::choice<&Gemm::layout>("layout", layout_names),
      Row::choice<&Gemm::a_transposed>("ta", flag_names),
      Row::choice<&Gemm::b_transposed>("tb", flag_names),
      Row::choice<&Gemm::bias>("bias", bias_names),
      Row::choice<&Gemm::activation>("act", activation_names),
      Row::choice<&Gemm::constant>("const", constant_names),
  };
}

// Sizes that follow from the keys, and that family files may use too.
constexpr std::array<Member<Gemm>, 0> derived_sizes(const Gemm& /*problem*/) { return {}; }

// Throws an InputError that names the key at fault.
void validate(const Gemm& problem);

// The same memory seen as a row-major product, in which A and B trade places if it was not one.
Gemm as_row_major(Gemm problem);

// The products that training adds. Each result lies as the operand that it belongs to does.
Gemm gradient_of_a(const Gemm& problem);
Gemm gradient_of_b(const Gemm& problem);

// See problem.hpp.
Tensor tensor(const Gemm& problem, Role role);
double flops(const Gemm& problem);
Features features(const Gemm& problem);
std::optional<Gemm> halved(Gemm problem);
std::vector<Gemm> with_each_constant(const Gemm& problem);
std::vector<Gemm> backward_passes(const Gemm& problem);
std::vector<Awkward<Gemm>> awkward_problems(const Gemm& problem);
Gemm round_problem(const Gemm& problem);

}  // namespace clsweep
