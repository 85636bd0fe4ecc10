#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>

#include "device/device.hpp"
#include "kernels/types.hpp"

namespace clsweep {

enum class Layout : std::uint8_t { row, column };
inline constexpr Names<Layout, 2> layout_names{{"row", "col"}};

enum class Bias : std::uint8_t { none, per_column, per_row };
inline constexpr Names<Bias, 3> bias_names{{"0", "1", "m"}};

inline constexpr std::int64_t max_elements = 2'147'483'647;

// Sizes, or offsets, that differ by a multiple of this are aligned alike and run the same programs.
inline constexpr std::int64_t alignment_period = 16;

// C = act(alpha * A * B + beta * C + bias), where A is m x k and B is k x n.
struct Problem {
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

  auto operator<=>(const Problem&) const = default;
};

// The buffers that a launch can name. All but the last are the caller's tensors.
enum class Role : std::uint8_t { a, b, c, bias, scratch };
inline constexpr Names<Role, 5> role_names{{"A", "B", "C", "the bias", "the scratch buffer"}};
inline constexpr std::array tensor_roles{Role::a, Role::b, Role::c, Role::bias};

// A tensor as it is stored: `count` matrices, each of `lines` contiguous runs of `length` elements.
struct Tensor {
  Type type;
  std::int64_t count;
  std::int64_t lines;
  std::int64_t length;
};

// An absent bias has a count of 0.
Tensor tensor(const Problem& problem, Role role);

double flops(const Problem& problem);

// Both throw an InputError that names the cause.
void validate(const Problem& problem);
void require_fit(const Problem& problem, const Device& device);

// The same memory seen as a row-major product, in which A and B trade places if it was not one.
Problem as_row_major(Problem problem);

// Only problems of one kind can borrow each other's configs.
std::string kind_of(const Problem& problem);

// How unlike two problems are to a kernel, or nothing if one's config is no guide to the other's.
std::optional<double> distance(const Problem& a, const Problem& b);

// Half the work, in a problem that runs the same programs. Nothing if it cannot be made smaller.
std::optional<Problem> halved(Problem problem);

}  // namespace clsweep
