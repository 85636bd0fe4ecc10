#include "kernels/gemm/gemm.hpp"

#include <fmt/core.h>

#include <utility>

#include "os/error.hpp"

namespace clsweep {
namespace {

Type output_type(const Gemm& problem) {
  return problem.type == Type::i8 && !problem.i8_output ? Type::i32 : problem.type;
}

}  // namespace

Tensor tensor(const Gemm& problem, Role role) {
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

double flops(const Gemm& problem) {
  return 2 * tensor(problem, Role::c).elements() * static_cast<double>(problem.k);
}

void validate(const Gemm& problem) {
  for (const auto& [key, size] :
       {std::pair{"m", problem.m}, {"n", problem.n}, {"k", problem.k}, {"batch", problem.batch}}) {
    require_at_least(key, size, 1);
  }
  for (const Role role : tensor_roles)
    require_indexable(role_names[role], tensor(problem, role).elements());
  if (output_type(problem) == Type::i32 && problem.activation > Activation::relu6) {
    throw InputError(
        fmt::format("act={} gives no integers; use out=i8", activation_names[problem.activation]));
  }
}

Gemm as_row_major(Gemm problem) {
  if (problem.layout == Layout::row) return problem;
  problem.layout = Layout::row;
  std::swap(problem.m, problem.n);
  std::swap(problem.a_transposed, problem.b_transposed);
  if (problem.bias != Bias::none) {
    problem.bias = problem.bias == Bias::per_row ? Bias::per_column : Bias::per_row;
  }
  return problem;
}

Gemm gradient_of_a(const Gemm& problem) {
  const auto& p = problem;
  if (p.a_transposed)
    return {p.k, p.m, p.n, p.batch, p.type, false, p.layout, p.b_transposed, true};
  return {p.m, p.k, p.n, p.batch, p.type, false, p.layout, false, !p.b_transposed};
}

Gemm gradient_of_b(const Gemm& problem) {
  const auto& p = problem;
  if (p.b_transposed)
    return {p.n, p.k, p.m, p.batch, p.type, false, p.layout, true, p.a_transposed};
  return {p.k, p.n, p.m, p.batch, p.type, false, p.layout, !p.a_transposed, false};
}

std::optional<double> distance(const Gemm& a, const Gemm& b) {
  const Gemm x = as_row_major(a);
  const Gemm y = as_row_major(b);
  constexpr double max_doublings = 4;
  constexpr std::int64_t large = 2048;  // beyond this, more of a size changes little
  double total = 0;
  for (const auto size : {&Gemm::m, &Gemm::n, &Gemm::k}) {
    const double gap = doublings(std::min(x.*size, large), std::min(y.*size, large));
    if (gap > max_doublings) return std::nullopt;
    const double weight = size == &Gemm::k ? 0.25 : 0.5;
    total += weight * (gap + doublings(x.*size, y.*size) / 4);
    if ((x.*size % 4 == 0) != (y.*size % 4 == 0)) total += 0.2;
  }
  // The size of C decides how large a tile can be and still keep the device busy.
  total += doublings(x.m * x.n * x.batch, y.m * y.n * y.batch) / 2;
  if (x.a_transposed != y.a_transposed) total += 0.5;
  if (x.b_transposed != y.b_transposed) total += 0.5;
  if (x.bias != y.bias || x.activation != y.activation || x.i8_output != y.i8_output) total += 0.1;
  return total;
}

std::optional<Gemm> halved(Gemm problem) {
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
