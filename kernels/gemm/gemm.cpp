#include "kernels/gemm/gemm.hpp"

#include <fmt/core.h>

#include <tuple>
#include <utility>

#include "os/error.hpp"

namespace clsweep {
namespace {

Type output_type(const Gemm& problem) {
  return problem.type == Type::i8 && !problem.i8_output ? Type::i32 : problem.type;
}

// A short side stays short, so that families for skinny shapes are not excused.
Gemm resized(Gemm problem, std::int64_t small, std::int64_t large, std::int64_t depth) {
  constexpr std::int64_t short_side = 64;
  problem.m = problem.m <= short_side ? small : large;
  problem.n = problem.n <= short_side ? small : large + alignment_period;
  problem.k = depth;
  problem.batch = 2;
  problem.constant = Constant::none;
  return problem;
}

}  // namespace

Tensor tensor(const Gemm& problem, Role role) {
  const Gemm& p = problem;
  const auto matrix = [&](std::string_view key, Type type, std::int64_t rows, std::int64_t columns,
                          bool transposed) {
    if (transposed != (p.layout == Layout::column)) std::swap(rows, columns);
    return Tensor{type,
                  p.batch,
                  rows,
                  columns,
                  {.key = key,
                   .name = role_names[role],
                   .written = role == Role::c,
                   .strided = true,
                   .constant = key == constant_names[p.constant]}};
  };
  if (role == Role::a) return matrix("a", p.type, p.m, p.k, p.a_transposed);
  if (role == Role::b) return matrix("b", p.type, p.k, p.n, p.b_transposed);
  if (role == Role::c) return matrix("c", output_type(p), p.m, p.n, false);
  return {.type = p.type == Type::i8 ? Type::i32 : p.type,
          .count = p.bias == Bias::none ? 0 : 1,
          .lines = 1,
          .length = p.bias == Bias::per_row ? p.m : p.n,
          .declared = {"bias", role_names[Role::bias]}};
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
  if (problem.constant != Constant::none)
    problem.constant = problem.constant == Constant::a ? Constant::b : Constant::a;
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

std::vector<Gemm> with_each_constant(const Gemm& problem) {
  std::vector<Gemm> all;
  for (const Constant constant : {Constant::none, Constant::b, Constant::a})
    all.emplace_back(problem).constant = constant;
  return all;
}

std::vector<Gemm> backward_passes(const Gemm& problem) {
  if (problem.type == Type::i8) return {};
  return {gradient_of_a(problem), gradient_of_b(problem)};
}

Features features(const Gemm& problem) {
  constexpr double max_doublings = 4;
  constexpr std::int64_t large = 2048;  // beyond this, more of a size changes little
  const Gemm p = as_row_major(problem);
  Features all;
  for (const auto& [size, weight] : {std::pair{p.m, 0.5}, {p.n, 0.5}, {p.k, 0.25}}) {
    all.add_size(std::min(size, large), weight, max_doublings);
    all.add_size(size, weight / 4);
    all.add_flag(size % 4 == 0, 0.2);
  }
  // The size of C decides how large a tile can be and still keep the device busy.
  all.add_size(p.m * p.n * p.batch, 0.5);
  all.add_flag(p.a_transposed, 0.5);
  all.add_flag(p.b_transposed, 0.5);
  all.epilogue = 8 * static_cast<std::int64_t>(p.activation) +
                 2 * static_cast<std::int64_t>(p.bias) + (p.i8_output ? 1 : 0);
  return all;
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

std::vector<Awkward<Gemm>> awkward_problems(const Gemm& problem) {
  const Gemm odd = resized(problem, 37, 263, 291);
  Gemm single = odd;
  single.m = single.n = single.k = single.batch = 1;
  return {{odd, false}, {single, false}, {resized(problem, 48, 272, 304), true}};
}

Gemm round_problem(const Gemm& problem) {
  Gemm round = problem;
  std::tie(round.m, round.n, round.k, round.batch) = std::tuple(256, 512, 384, 2);
  return round;
}

}  // namespace clsweep
