#include "tuner/checking/reference.hpp"

#include <fmt/core.h>

#include <Eigen/Core>
#include <cmath>
#include <cstring>
#include <numbers>

#include "tuner/checking/numbers.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace clsweep {
namespace {

constexpr int pattern_count = 64;
// The low part of a pattern is the same throughout a batch, as the bias is.
constexpr int bias_patterns = 8;
constexpr std::int64_t chunk_depth = 1024;

std::uint64_t scramble(Role role, std::uint64_t a, std::uint64_t b) {
  const std::array<std::uint64_t, 2> key{a, b};
  return XXH3_64bits_withSeed(key.data(), sizeof key, static_cast<std::uint64_t>(role));
}

double activated(Activation activation, double x) {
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
      return x * (1 + std::erf(x / std::numbers::sqrt2)) / 2;
    default:
      return x;
  }
}

// to[i] = table[patterns[i]], for elements of `size` bytes.
void gather(std::byte* to, const std::byte* table, std::span<const std::uint8_t> patterns,
            std::int64_t size) {
  const auto copy_all = [&]<typename Word>(Word) {
    for (const std::size_t pattern : patterns) {
      std::memcpy(to, table + pattern * sizeof(Word), sizeof(Word));
      to += sizeof(Word);
    }
  };
  if (size == 1) copy_all(std::uint8_t{});
  if (size == 2) copy_all(std::uint16_t{});
  if (size == 4) copy_all(std::uint32_t{});
  if (size == 8) copy_all(std::uint64_t{});
}

}  // namespace

Reference::Reference(const Problem& problem, const Call& call, Inputs inputs, bool accumulates)
    : given_(problem), problem_(as_row_major(problem)), call_(call), inputs_(inputs) {
  if (problem.layout == Layout::column) std::swap(call_[Role::a], call_[Role::b]);
  if (accumulates) {
    alpha_ = 2;
    beta_ = -1;
  }
  // Saturated outputs would hide wrong sums, so those are scaled into the range that matters.
  const bool whole = tensor(problem, Role::c).type == Type::i32;
  if (problem.i8_output || (problem.activation >= Activation::relu6 && !whole)) {
    const double term = inputs == Inputs::integer ? 2.5 : problem.i8_output ? 5500 : 0.33;
    const double wanted = problem.activation >= Activation::relu6 ? 2 : 40;
    alpha_ = std::exp2(std::round(std::log2(wanted / (term * std::sqrt(problem.k)))));
  }
  compute_expected();
}

std::byte Reference::poison() const {
  return problem_.type == Type::i8 ? std::byte{0x55} : std::byte{0xff};
}

std::vector<std::uint8_t> Reference::patterns(Role role, std::int64_t matrix) const {
  std::vector<std::uint8_t> all(role == Role::a ? problem_.m : problem_.n);
  const std::uint64_t own = call_[role].stride == 0 ? 1 : matrix + 1;
  for (std::uint64_t i = 0; i < all.size(); ++i) {
    all[i] = scramble(role, 0, ~i) % bias_patterns +
             scramble(role, own, ~i) % (pattern_count / bias_patterns) * bias_patterns;
  }
  return all;
}

std::vector<std::uint8_t> Reference::patterns_in_use(Role role) const {
  std::array<bool, pattern_count> used{};
  for (std::int64_t matrix = 0; matrix < problem_.batch && std::ranges::count(used, false) > 0;
       ++matrix) {
    for (const auto pattern : patterns(role, matrix)) used.at(pattern) = true;
  }
  std::vector<std::uint8_t> list;
  for (std::uint8_t pattern = 0; pattern < pattern_count; ++pattern) {
    if (used.at(pattern)) list.push_back(pattern);
  }
  return list;
}

double Reference::input(Role role, std::uint64_t pattern, std::uint64_t place) const {
  const std::uint64_t bits = scramble(role, pattern, place);
  if (inputs_ == Inputs::integer) return std::array{-2, -1, 1, 2}.at(bits % 4);
  if (problem_.type == Type::i8) return static_cast<std::int8_t>(bits);
  return rounded_to(problem_.type, static_cast<double>(bits >> 11) * 0x1p-52 - 1);
}

void Reference::fill_operand(Role role, std::byte* first) const {
  const Placement& place = call_[role];
  const std::int64_t size = size_of(problem_.type);
  const bool k_major = role == Role::a ? !problem_.a_transposed : problem_.b_transposed;
  const auto in_use = patterns_in_use(role);
  std::vector<std::byte> table(pattern_count * chunk_depth * size);  // laid out as the operand is
  for (std::int64_t done = 0; done < problem_.k; done += chunk_depth) {
    const std::int64_t depth = std::min(chunk_depth, problem_.k - done);
    for (const auto pattern : in_use) {
      for (std::int64_t x = 0; x < depth; ++x) {
        const std::int64_t at = k_major ? pattern * chunk_depth + x : x * pattern_count + pattern;
        encode(problem_.type, input(role, pattern, done + x), &table[at * size]);
      }
    }
    for (std::int64_t matrix = 0; matrix < (place.stride == 0 ? 1 : problem_.batch); ++matrix) {
      std::byte* to = first + (matrix * place.stride + done * (k_major ? 1 : place.ld)) * size;
      const auto rows = patterns(role, matrix);
      for (std::int64_t line = 0; line < (k_major ? std::ssize(rows) : depth); ++line) {
        if (k_major) {
          std::memcpy(to + line * place.ld * size, &table[rows[line] * chunk_depth * size], depth * size);
        } else {
          gather(to + line * place.ld * size, &table[line * pattern_count * size], rows, size);
        }
      }
    }
  }
}

std::vector<std::byte> Reference::contents(Role role) const {
  if (given_.layout == Layout::column && role <= Role::b) role = role == Role::a ? Role::b : Role::a;
  const Tensor shape = tensor(problem_, role);
  const Placement& place = call_[role];
  const std::int64_t size = size_of(shape.type);
  std::vector<std::byte> bytes(end_of(shape, place) * size, poison());
  if (bytes.empty() || (role == Role::c && beta_ == 0)) return bytes;
  std::byte* first = &bytes[place.offset * size];
  if (role <= Role::b) {
    fill_operand(role, first);
    return bytes;
  }

  std::vector<std::byte> table(size * pattern_count * pattern_count);
  for (int i = 0; i < pattern_count * pattern_count; ++i) {
    encode(shape.type, input(role, role == Role::bias ? i % bias_patterns : i, 0), &table[i * size]);
  }
  if (role == Role::bias) {
    gather(first, table.data(), patterns(problem_.bias == Bias::per_row ? Role::a : Role::b, 0), size);
    return bytes;
  }
  for (std::int64_t matrix = 0; matrix < problem_.batch; ++matrix) {
    const auto columns = patterns(Role::b, matrix);
    for (std::int64_t line = 0; const std::int64_t row : patterns(Role::a, matrix)) {
      gather(first + (matrix * place.stride + line++ * place.ld) * size,
             &table[row * pattern_count * size], columns, size);
    }
  }
  return bytes;
}

void Reference::compute_expected() {
  const auto rows = patterns_in_use(Role::a);
  const auto columns = patterns_in_use(Role::b);
  Eigen::MatrixXd sums = Eigen::MatrixXd::Zero(std::ssize(rows), std::ssize(columns));
  Eigen::MatrixXd squares = sums;
  for (std::int64_t done = 0; done < problem_.k; done += chunk_depth) {
    const auto chunk = [&](Role role, const std::vector<std::uint8_t>& used) -> Eigen::MatrixXd {
      return Eigen::MatrixXd::NullaryExpr(
          std::min(chunk_depth, problem_.k - done), std::ssize(used),
          [&](Eigen::Index x, Eigen::Index i) { return input(role, used[i], done + x); });
    };
    const Eigen::MatrixXd a = chunk(Role::a, rows);
    const Eigen::MatrixXd b = chunk(Role::b, columns);
    sums += a.transpose() * b;
    squares += a.cwiseAbs2().transpose() * b.cwiseAbs2();
  }
  expected_.resize(std::size_t{pattern_count} * pattern_count);
  for (Eigen::Index i = 0; i < sums.rows(); ++i) {
    for (Eigen::Index j = 0; j < sums.cols(); ++j) {
      expected_[rows[i] * pattern_count + columns[j]] =
          finish(sums(i, j), squares(i, j), rows[i], columns[j]);
    }
  }
}

Reference::Expected Reference::finish(double sum, double squares, int row_pattern,
                                      int column_pattern) const {
  const Type output = tensor(problem_, Role::c).type;
  const int bias_pattern = problem_.bias == Bias::per_row ? row_pattern : column_pattern;
  const double bias =
      problem_.bias == Bias::none ? 0 : input(Role::bias, bias_pattern % bias_patterns, 0);
  const double old = beta_ * input(Role::c, row_pattern * pattern_count + column_pattern, 0);
  const double value = activated(problem_.activation, alpha_ * sum + old + bias);
  const bool smooth = problem_.activation >= Activation::tanh;
  if (output == Type::i32 || (inputs_ == Inputs::integer && !smooth)) {
    return {rounded_to(output, value), 0};
  }

  // Rounding errors of a long sum mostly cancel, but tensor cores truncate, and theirs add up.
  const double roundoff = unit_roundoff(problem_.type == Type::f64 ? Type::f64 : Type::f32);
  const double root_k = std::sqrt(problem_.k);
  double error = 0;
  if (inputs_ == Inputs::real && problem_.type != Type::i8) {
    error = roundoff * (8 + 2 * root_k) * root_k * std::sqrt(squares);
    if (problem_.type == Type::tf32) error += 0x1p-9 * (std::abs(sum) + 3 * std::sqrt(squares));
  }
  // No activation is steeper than 1.2. OpenCL allows its functions 16 units in the last place.
  const double magnitude = std::abs(alpha_ * sum) + std::abs(old) + std::abs(bias);
  error = 1.2 * alpha_ * error + roundoff * (smooth ? 64 * (magnitude + 1) : 4 * magnitude);
  if (output == Type::i8) return {std::clamp(value, -128.0, 127.0), error + 0.5};
  const double smallest_step = output == Type::f16 ? 0x1p-24 : 0;
  return {value, error + unit_roundoff(output) * (std::abs(value) + error) + smallest_step};
}

Verdict Reference::judge(std::span<const std::byte> output) const {
  const Type type = tensor(problem_, Role::c).type;
  const Placement& place = call_[Role::c];
  const std::int64_t size = size_of(type);
  Verdict verdict;
  std::int64_t judged = 0;
  const auto untouched_until = [&](std::int64_t end) {
    const auto gap = output.subspan(judged, end - judged);
    const auto stray = std::ranges::find_if(gap, [&](std::byte byte) { return byte != poison(); });
    if (stray == gap.end()) return true;
    verdict.fault = fmt::format("it wrote outside C, at element {} from C's first",
                                (judged + (stray - gap.begin())) / size - place.offset);
    return false;
  };

  std::vector<double> values(problem_.n);
  for (std::int64_t matrix = 0; matrix < problem_.batch; ++matrix) {
    const auto rows = patterns(Role::a, matrix);
    const auto columns = patterns(Role::b, matrix);
    for (std::int64_t i = 0; i < problem_.m; ++i) {
      const std::int64_t start = (place.offset + matrix * place.stride + i * place.ld) * size;
      if (!untouched_until(start)) return verdict;
      judged = start + problem_.n * size;
      decode(type, &output[start], values);
      const Expected* row = &expected_[std::size_t{rows[i]} * pattern_count];
      for (std::int64_t j = 0; j < problem_.n; ++j) {
        const auto [wanted, tolerance] = row[columns[j]];
        const double error = values[j] == wanted ? 0 : std::abs(values[j] - wanted);
        if (error > verdict.max_error) verdict.max_error = error;
        if (error <= tolerance) continue;
        const bool swapped = given_.layout == Layout::column;
        verdict.fault = fmt::format("C[{}][{}] of matrix {} is {:.9g}, not {:.9g} within {:.2g}",
                                    swapped ? j : i, swapped ? i : j, matrix, values[j], wanted,
                                    tolerance);
        return verdict;
      }
    }
  }
  untouched_until(std::ssize(output));
  return verdict;
}

}  // namespace clsweep
