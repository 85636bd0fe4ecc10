// Each row of A is a copy of one of 64 random rows, and each column of B likewise. So C has at most
// 64 x 64 distinct values.
#include <fmt/core.h>

#include <Eigen/Core>
#include <cstring>
#include <utility>

#include "checking/blocks.hpp"
#include "checking/numbers.hpp"
#include "checking/reference.hpp"

namespace clsweep {
namespace {

constexpr int pattern_count = 64;
// The low part of a pattern is the same throughout a batch, as the bias is.
constexpr int bias_patterns = 8;
constexpr std::int64_t chunk_depth = 1024;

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

class GemmReference final : public Reference {
 public:
  GemmReference(const Gemm& problem, const Call& call, Inputs inputs, Scaling scaling)
      : Reference({problem.type, tensor(problem, Role::c).type, problem.activation, problem.k,
                   problem.has_blocks() && problem.type != Type::f32, problem.half_sums},
                  inputs, scaling),
        given_(problem),
        problem_(as_row_major(problem)),
        call_(call) {
    if (problem.layout == Layout::column) std::swap(call_[Role::a], call_[Role::b]);
    compute_expected();
  }

  [[nodiscard]] std::vector<std::byte> contents(Role role) const override;
  [[nodiscard]] Verdict judge(std::span<const std::byte> output,
                              bool summed_directly) const override;

 private:
  // Which of the random rows a row of A, or a column of B, copies.
  [[nodiscard]] std::vector<std::uint8_t> patterns(Role role, std::int64_t matrix) const;
  [[nodiscard]] std::vector<std::uint8_t> patterns_in_use(Role role) const;
  [[nodiscard]] double factor(Role role, std::uint8_t pattern, std::int64_t step) const;
  [[nodiscard]] std::vector<std::byte> block(std::uint8_t pattern, std::int64_t step) const {
    return random_block(problem_.weights_type(), scramble(Role::b, pattern, step),
                        !has_real_inputs());
  }
  // A chunk of each of those rows, as a column.
  [[nodiscard]] Eigen::MatrixXd factors(Role role, const std::vector<std::uint8_t>& used,
                                        std::int64_t first) const;
  // A bias or a scale.
  [[nodiscard]] double line_value(Role role, int pattern) const;
  void fill_operand(Role role, std::byte* first) const;
  void compute_expected();

  Gemm given_;
  Gemm problem_;  // row-major
  Call call_;
  std::vector<Expected> expected_;
};

std::vector<std::uint8_t> GemmReference::patterns(Role role, std::int64_t matrix) const {
  std::vector<std::uint8_t> all(role == Role::a ? problem_.m : problem_.n);
  const std::uint64_t own = call_[role].stride == 0 ? 1 : matrix + 1;
  for (std::uint64_t i = 0; i < all.size(); ++i) {
    all[i] = scramble(role, 0, ~i) % bias_patterns +
             scramble(role, own, ~i) % (pattern_count / bias_patterns) * bias_patterns;
  }
  return all;
}

std::vector<std::uint8_t> GemmReference::patterns_in_use(Role role) const {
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

// One row in four has an element that is not finite, if any has.
double GemmReference::factor(Role role, std::uint8_t pattern, std::int64_t step) const {
  if (has_non_finite_inputs() && pattern % 4 == 1) {
    const std::uint64_t bits = scramble(role, pattern, problem_.k);
    if (step == place_among(problem_.k, bits)) return non_finite(bits >> 32);
  }
  const double value = input(role, pattern, step);
  return problem_.weights == Weights::none ? value : rounded_to(tensor(problem_, role).type, value);
}

Eigen::MatrixXd GemmReference::factors(Role role, const std::vector<std::uint8_t>& used,
                                       std::int64_t first) const {
  const Type type = tensor(problem_, role).type;
  const std::int64_t values = block_of(type).values;
  Eigen::MatrixXd all(std::min(chunk_depth, problem_.k - first), std::ssize(used));
  for (Eigen::Index i = 0; i < all.cols(); ++i) {
    for (Eigen::Index x = 0; x < all.rows(); x += values) {
      if (is_quantised(type)) {
        decode(type, block(used[i], first + x).data(), std::span(&all(x, i), values));
      } else {
        all(x, i) = factor(role, used[i], first + x);
      }
    }
  }
  return all;
}

double GemmReference::line_value(Role role, int pattern) const {
  if (role == Role::bias) return input(role, pattern % bias_patterns, 0);
  return std::array{0.5, -1.0, 2.0, 0.75, 1.0, -0.25, 1.5, -2.0}.at(pattern % bias_patterns);
}

void GemmReference::fill_operand(Role role, std::byte* first) const {
  const Placement& place = call_[role];
  const Type type = tensor(problem_, role).type;
  const auto [values, size] = block_of(type);
  const bool k_major = role == Role::a ? !problem_.a_transposed : problem_.b_transposed;
  const auto in_use = patterns_in_use(role);
  std::vector<std::byte> table(
      bytes_of(type, pattern_count * chunk_depth));  // laid out as the operand is
  for (std::int64_t done = 0; done < problem_.k; done += chunk_depth) {
    const std::int64_t depth = std::min(chunk_depth, problem_.k - done);
    for (const auto pattern : in_use) {
      for (std::int64_t x = 0; x < depth; x += values) {
        const std::int64_t at = k_major ? pattern * chunk_depth + x : x * pattern_count + pattern;
        if (is_quantised(type)) {
          std::ranges::copy(block(pattern, done + x), &table[bytes_of(type, at)]);
        } else {
          encode(type, factor(role, pattern, done + x), &table[at * size]);
        }
      }
    }
    for (std::int64_t matrix = 0; matrix < (place.stride == 0 ? 1 : problem_.batch); ++matrix) {
      std::byte* to =
          first + bytes_of(type, matrix * place.stride + done * (k_major ? 1 : place.ld));
      const auto rows = patterns(role, matrix);
      for (std::int64_t line = 0; line < (k_major ? std::ssize(rows) : depth); ++line) {
        if (k_major) {
          std::memcpy(to + bytes_of(type, line * place.ld),
                      &table[bytes_of(type, rows[line] * chunk_depth)], bytes_of(type, depth));
        } else {
          gather(to + line * place.ld * size, &table[line * pattern_count * size], rows, size);
        }
      }
    }
  }
}

std::vector<std::byte> GemmReference::contents(Role role) const {
  if (given_.layout == Layout::column && role <= Role::b)
    role = role == Role::a ? Role::b : Role::a;
  const Tensor shape = tensor(problem_, role);
  const Placement& place = call_[role];
  const std::int64_t size = size_of(shape.type);
  std::vector<std::byte> bytes(bytes_spanned(shape, place), poison());
  if (bytes.empty() || (role == Role::c && beta() == 0)) return bytes;
  std::byte* first = &bytes[bytes_of(shape.type, place.offset)];
  if (role <= Role::b) {
    fill_operand(role, first);
    return bytes;
  }

  std::vector<std::byte> table(size * pattern_count * pattern_count);
  for (int i = 0; i < pattern_count * pattern_count; ++i) {
    encode(shape.type, role == Role::c ? input(role, i, 0) : line_value(role, i), &table[i * size]);
  }
  if (role != Role::c) {
    const Bias kind = role == Role::bias ? problem_.bias : problem_.scale;
    gather(first, table.data(), patterns(kind == Bias::per_row ? Role::a : Role::b, 0), size);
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

void GemmReference::compute_expected() {
  const auto rows = patterns_in_use(Role::a);
  const auto columns = patterns_in_use(Role::b);
  Eigen::MatrixXd sums = Eigen::MatrixXd::Zero(std::ssize(rows), std::ssize(columns));
  Eigen::MatrixXd squares = sums;
  for (std::int64_t done = 0; done < problem_.k; done += chunk_depth) {
    const Eigen::MatrixXd a = factors(Role::a, rows, done);
    const Eigen::MatrixXd b = factors(Role::b, columns, done);
    sums += a.transpose() * b;
    squares += a.cwiseAbs2().transpose() * b.cwiseAbs2();
  }
  expected_.resize(std::size_t{pattern_count} * pattern_count);
  for (Eigen::Index i = 0; i < sums.rows(); ++i) {
    for (Eigen::Index j = 0; j < sums.cols(); ++j) {
      const int pattern = rows[i] * pattern_count + columns[j];
      const auto of_line = [&](Role role, Bias kind, double absent) {
        return kind == Bias::none ? absent
                                  : line_value(role, kind == Bias::per_row ? rows[i] : columns[j]);
      };
      expected_[pattern] =
          finish(sums(i, j) * of_line(Role::scale, problem_.scale, 1),
                 error_of_direct_sum(sums(i, j), std::sqrt(squares(i, j))),
                 input(Role::c, pattern, 0), of_line(Role::bias, problem_.bias, 0));
    }
  }
}

Verdict GemmReference::judge(std::span<const std::byte> output, bool /*summed_directly*/) const {
  const Type type = tensor(problem_, Role::c).type;
  const Placement& place = call_[Role::c];
  const std::int64_t size = size_of(type);
  Verdict verdict;
  std::int64_t judged = 0;
  const auto untouched_until = [&](std::int64_t end) {
    verdict.fault = stray_write(output.subspan(judged, end - judged), judged / size - place.offset);
    return verdict.fault.empty();
  };

  std::vector<double> values(problem_.n);
  for (std::int64_t matrix = 0; matrix < problem_.batch; ++matrix) {
    const auto rows = patterns(Role::a, matrix);
    const auto columns = patterns(Role::b, matrix);
    std::array<const std::byte*, pattern_count> accepted{};
    for (std::int64_t i = 0; i < problem_.m; ++i) {
      const std::int64_t start = (place.offset + matrix * place.stride + i * place.ld) * size;
      if (!untouched_until(start)) return verdict;
      judged = start + problem_.n * size;
      // Copies of one row nearly always give the same bits, and comparing those is far quicker.
      const std::byte* twin = std::exchange(accepted.at(rows[i]), &output[start]);
      if (twin != nullptr && std::memcmp(twin, &output[start], problem_.n * size) == 0) continue;
      decode(type, &output[start], values);
      const Expected* row = &expected_[std::size_t{rows[i]} * pattern_count];
      for (std::int64_t j = 0; j < problem_.n; ++j) {
        if (accepts(row[columns[j]], values[j], verdict)) continue;
        const bool swapped = given_.layout == Layout::column;
        verdict.fault = mismatch(
            fmt::format("C[{}][{}] of matrix {}", swapped ? j : i, swapped ? i : j, matrix),
            values[j], row[columns[j]]);
        return verdict;
      }
    }
  }
  untouched_until(std::ssize(output));
  return verdict;
}

}  // namespace

std::unique_ptr<Reference> make_gemm_reference(const Gemm& problem, const Call& call, Inputs inputs,
                                               Scaling scaling) {
  return std::make_unique<GemmReference>(problem, call, inputs, scaling);
}

}  // namespace clsweep
