#include "kernels/gemm/gemm.hpp"

#include <fmt/core.h>

#include <tuple>
#include <utility>

#include "os/error.hpp"

namespace clsweep {
namespace {

Type output_type(const Gemm& problem) {
  constexpr std::array of_integers{Type::i32, Type::i8, Type::f32, Type::f16};
  return problem.type == Type::i8 ? of_integers.at(static_cast<std::size_t>(problem.out))
                                  : problem.type;
}

// A zero point is folded into the bias, which f16 would hold too coarsely.
Type bias_type(const Gemm& problem) {
  if (problem.type != Type::i8) return problem.type;
  return problem.out >= IntegerOutput::f32 ? Type::f32 : Type::i32;
}

void validate_weights(const Gemm& problem) {
  const std::string_view name = weights_names[problem.weights];
  const bool is_narrow = problem.type == Type::f16 || problem.type == Type::bf16;
  if (problem.type != Type::f32 && !(is_narrow && problem.has_blocks())) {
    throw InputError(fmt::format("btype={} needs type={}", name,
                                 problem.has_blocks() ? "f32, f16 or bf16" : "f32"));
  }
  if (!problem.has_blocks()) return;
  const bool is_row_major = problem.layout == Layout::row;
  if (problem.b_transposed != is_row_major) {
    throw InputError(fmt::format("btype={} has its blocks along k, so layout={} needs tb={:d}",
                                 name, layout_names[problem.layout], is_row_major));
  }
  const std::int64_t values = block_of(problem.weights_type()).values;
  if (problem.k % values != 0) {
    throw InputError(fmt::format("k={} is no multiple of {}, the values in a block of {}",
                                 problem.k, values, name));
  }
}

std::int64_t in_whole_blocks(std::int64_t depth, const Gemm& problem) {
  return round_up(depth, block_of(problem.weights_type()).values);
}

// A short side stays short, so that families for skinny shapes are not excused.
Gemm resized(Gemm problem, std::int64_t small, std::int64_t large, std::int64_t depth) {
  constexpr std::int64_t short_side = 64;
  problem.m = problem.m <= short_side ? small : large;
  problem.n = problem.n <= short_side ? small : large + alignment_period;
  problem.k = in_whole_blocks(depth, problem);
  problem.batch = 2;
  return problem;
}

}  // namespace

Type Gemm::weights_type() const {
  return std::array{type,       Type::f16,  Type::bf16, Type::q8_0,
                    Type::q4_0, Type::q5_0, Type::q4_k, Type::q6_k}
      .at(static_cast<std::size_t>(weights));
}

void Gemm::set_weights(Weights given) {
  weights = given;
  if (weights_type() == type) weights = Weights::none;
}

Tensor tensor(const Gemm& problem, Role role) {
  const Gemm& p = problem;
  const auto matrix = [&](std::string_view key, Type stored, std::int64_t rows,
                          std::int64_t columns, bool transposed) {
    if (transposed != (p.layout == Layout::column)) std::swap(rows, columns);
    return Tensor{stored,
                  p.batch,
                  rows,
                  columns,
                  {.key = key,
                   .name = role_names[role],
                   .written = role == Role::c,
                   .strided = true,
                   .constant = key == constant_names[p.constant]}};
  };
  const Type type = (role == Role::a) == p.a_is_weights ? p.weights_type() : p.type;
  if (role == Role::a) return matrix("a", type, p.m, p.k, p.a_transposed);
  if (role == Role::b) return matrix("b", type, p.k, p.n, p.b_transposed);
  if (role == Role::c) return matrix("c", output_type(p), p.m, p.n, false);
  const bool is_bias = role == Role::bias;
  const Bias kind = is_bias ? p.bias : p.scale;
  return {.type = is_bias ? bias_type(p) : Type::f32,
          .count = kind == Bias::none ? 0 : 1,
          .lines = 1,
          .length = kind == Bias::per_row ? p.m : p.n,
          .declared = {is_bias ? "bias" : "scale", role_names[role]}};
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
    throw InputError(fmt::format("act={} gives no integers; use out=i8, f32 or f16",
                                 activation_names[problem.activation]));
  }
  if (problem.scale != Bias::none &&
      (problem.type != Type::i8 || output_type(problem) == Type::i32))
    throw InputError("a scale needs type=i8, with out=i8, f32 or f16");
  if (problem.half_sums && problem.type != Type::f16) throw InputError("sum=f16 needs type=f16");
  if (problem.weights != Weights::none) validate_weights(problem);
}

Gemm as_row_major(Gemm problem) {
  if (problem.layout == Layout::row) return problem;
  problem.layout = Layout::row;
  std::swap(problem.m, problem.n);
  std::swap(problem.a_transposed, problem.b_transposed);
  for (Bias* kind : {&problem.bias, &problem.scale}) {
    if (*kind != Bias::none) *kind = *kind == Bias::per_row ? Bias::per_column : Bias::per_row;
  }
  problem.a_is_weights = problem.weights != Weights::none;
  if (problem.constant != Constant::none)
    problem.constant = problem.constant == Constant::a ? Constant::b : Constant::a;
  return problem;
}

Gemm gradient_of_a(const Gemm& problem) {
  const auto& p = problem;
  if (p.a_transposed) return {p.k, p.m, p.n, p.batch, p.type, {}, p.layout, p.b_transposed, true};
  return {p.m, p.k, p.n, p.batch, p.type, {}, p.layout, false, !p.b_transposed};
}

Gemm gradient_of_b(const Gemm& problem) {
  const auto& p = problem;
  if (p.b_transposed) return {p.n, p.k, p.m, p.batch, p.type, {}, p.layout, true, p.a_transposed};
  return {p.k, p.n, p.m, p.batch, p.type, {}, p.layout, !p.a_transposed, false};
}

std::vector<Gemm> with_each_constant(const Gemm& problem) {
  std::vector<Gemm> all;
  for (const Constant constant : {Constant::none, Constant::b, Constant::a})
    all.emplace_back(problem).constant = constant;
  return all;
}

std::vector<Gemm> backward_passes(const Gemm& problem) {
  if (problem.type == Type::i8 || problem.weights != Weights::none) return {};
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
  all.add_flag(p.half_sums, 0.25);
  all.epilogue = 64 * static_cast<std::int64_t>(p.activation) +
                 16 * static_cast<std::int64_t>(p.bias) + 4 * static_cast<std::int64_t>(p.scale) +
                 static_cast<std::int64_t>(p.out);
  return all;
}

std::optional<Gemm> halved(Gemm problem) {
  std::int64_t* largest = &problem.k;
  for (std::int64_t* size : {&problem.m, &problem.n}) {
    if (*size > *largest) largest = size;
  }
  const std::int64_t unit =
      largest == &problem.k ? in_whole_blocks(alignment_period, problem) : alignment_period;
  if (problem.batch > 1) {
    problem.batch /= 2;
  } else if (*largest >= 2 * unit) {
    *largest -= *largest / (2 * unit) * unit;
  } else {
    return std::nullopt;
  }
  return problem;
}

std::vector<Awkward<Gemm>> awkward_problems(const Gemm& problem) {
  const Gemm odd = resized(problem, 37, 263, 291);
  Gemm single = odd;
  single.m = single.n = single.batch = 1;
  single.k = in_whole_blocks(1, problem);
  return {{odd, false}, {single, false}, {resized(problem, 48, 272, 304), true}};
}

Gemm round_problem(const Gemm& problem) {
  Gemm round = problem;
  std::tie(round.m, round.n, round.k, round.batch) =
      std::tuple(256, 512, in_whole_blocks(384, problem), 2);
  return round;
}

}  // namespace clsweep
