#pragma once

#include <compare>
#include <optional>

#include "kernels/tensor.hpp"

namespace clsweep {

enum class Layout : std::uint8_t { row, column };
inline constexpr Names<Layout, 2> layout_names{{"row", "col"}};

enum class Bias : std::uint8_t { none, per_column, per_row };
inline constexpr Names<Bias, 3> bias_names{{"0", "1", "m"}};

// C = act(alpha * A * B + beta * C + bias), where A is m x k and B is k x n.
struct Gemm {
  std::int64_t m = 1;
  std::int64_t n = 1;
  std::int64_t k = 1;
  std::int64_t batch = 1;
  Type type = Type::f32;
  bool i8_output = false;  // for i8 inputs, whose output is otherwise i32
  Layout layout = Layout::row;
  bool a_transposed = false;
  bool b_transposed = false;
  Bias bias = Bias::none;
  Activation activation = Activation::none;

  auto operator<=>(const Gemm&) const = default;
};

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
std::optional<double> distance(const Gemm& a, const Gemm& b);
std::optional<Gemm> halved(Gemm problem);

}  // namespace clsweep
