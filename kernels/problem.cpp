#include "kernels/problem.hpp"

#include <fmt/core.h>

#include <cmath>
#include <utility>

#include "kernels/notation.hpp"
#include "os/error.hpp"

namespace clsweep {
namespace {

// In floating point, since it may not fit an integer.
double elements(const Tensor& shape) {
  return static_cast<double>(shape.count) * static_cast<double>(shape.lines) *
         static_cast<double>(shape.length);
}

Type output_type(const Problem& problem) {
  return problem.type == Type::i8 && !problem.i8_output ? Type::i32 : problem.type;
}

double doublings(std::int64_t a, std::int64_t b) {
  return std::log2(static_cast<double>(a) / static_cast<double>(b));
}

}  // namespace

Tensor tensor(const Problem& problem, Role role) {
  const auto matrix = [&](Type type, std::int64_t rows, std::int64_t columns, bool transposed) {
    if (transposed != (problem.layout == Layout::column)) std::swap(rows, columns);
    return Tensor{type, problem.batch, rows, columns};
  };
  if (role == Role::a) return matrix(problem.type, problem.m, problem.k, problem.a_transposed);
  if (role == Role::b) return matrix(problem.type, problem.k, problem.n, problem.b_transposed);
  if (role == Role::c) return matrix(output_type(problem), problem.m, problem.n, false);
  return {.type = problem.type == Type::i8 ? Type::i32 : problem.type,
          .count = problem.bias == Bias::none ? 0 : 1,
          .lines = 1,
          .length = problem.bias == Bias::per_row ? problem.m : problem.n};
}

double flops(const Problem& problem) {
  return 2 * elements(tensor(problem, Role::c)) * static_cast<double>(problem.k);
}

void validate(const Problem& problem) {
  for (const auto& [key, size] :
       {std::pair{"m", problem.m}, {"n", problem.n}, {"k", problem.k}, {"batch", problem.batch}}) {
    if (size < 1) throw InputError(fmt::format("{}={} must be at least 1", key, size));
  }
  for (const Role role : tensor_roles) {
    if (const double size = elements(tensor(problem, role)); size > max_elements) {
      throw InputError(fmt::format("too large: {} has {:.0f} elements, and the limit is {}",
                                   role_names[role], size, max_elements));
    }
  }
  if (output_type(problem) == Type::i32 && problem.activation > Activation::relu6) {
    throw InputError(
        fmt::format("act={} gives no integers; use out=i8", activation_names[problem.activation]));
  }
}

void require_fit(const Problem& problem, const Device& device) {
  const auto refuse = [&](std::string_view what, double needed, std::int64_t limit) {
    constexpr double mebibyte = 1 << 20;
    if (needed <= static_cast<double>(limit)) return;
    throw InputError(fmt::format("{} is too large for {}: {} {:.0f} MiB, and the limit is {:.0f} MiB",
                                 to_string(problem), device.name, what, needed / mebibyte,
                                 static_cast<double>(limit) / mebibyte));
  };
  double total = 0;
  for (const Role role : tensor_roles) {
    const Tensor shape = tensor(problem, role);
    const double bytes = elements(shape) * static_cast<double>(size_of(shape.type));
    refuse(fmt::format("{} takes", role_names[role]), bytes, device.max_buffer_bytes);
    total += bytes;
  }
  refuse("its tensors take", total, device.global_memory_bytes);
  if (problem.type == Type::f64 && !device.has("cl_khr_fp64")) {
    throw InputError(fmt::format("type=f64 needs cl_khr_fp64, which {} lacks", device.name));
  }
}

Problem as_row_major(Problem problem) {
  if (problem.layout == Layout::row) return problem;
  problem.layout = Layout::row;
  std::swap(problem.m, problem.n);
  std::swap(problem.a_transposed, problem.b_transposed);
  if (problem.bias != Bias::none) {
    problem.bias = problem.bias == Bias::per_row ? Bias::per_column : Bias::per_row;
  }
  return problem;
}

std::string kind_of(const Problem& problem) {
  return fmt::format("gemm {}", type_names[problem.type]);
}

std::optional<double> distance(const Problem& a, const Problem& b) {
  if (a.type != b.type) return std::nullopt;
  const Problem x = as_row_major(a);
  const Problem y = as_row_major(b);
  constexpr double max_doublings = 4;
  constexpr std::int64_t large = 2048;  // beyond this, more of a size changes little
  double total = 0;
  for (const auto size : {&Problem::m, &Problem::n, &Problem::k}) {
    const double gap = std::abs(doublings(std::min(x.*size, large), std::min(y.*size, large)));
    if (gap > max_doublings) return std::nullopt;
    const double weight = size == &Problem::k ? 0.25 : 0.5;
    total += weight * (gap + std::abs(doublings(x.*size, y.*size)) / 4);
    if ((x.*size % 4 == 0) != (y.*size % 4 == 0)) total += 0.2;
  }
  // The size of C decides how large a tile can be and still keep the device busy.
  total += std::abs(doublings(x.m * x.n * x.batch, y.m * y.n * y.batch)) / 2;
  if (x.a_transposed != y.a_transposed) total += 0.5;
  if (x.b_transposed != y.b_transposed) total += 0.5;
  if (x.bias != y.bias || x.activation != y.activation || x.i8_output != y.i8_output) total += 0.1;
  return total;
}

std::optional<Problem> halved(Problem problem) {
  std::int64_t* largest = &problem.k;
  for (std::int64_t* size : {&problem.m, &problem.n}) {
    if (*size > *largest) largest = size;
  }
  if (problem.batch > 1) {
    problem.batch /= 2;
  } else if (*largest >= 2 * alignment_period) {
    *largest -= *largest / (2 * alignment_period) * alignment_period;
  } else {
    return std::nullopt;
  }
  return problem;
}

}  // namespace clsweep
