#pragma once

#include <span>
#include <string>
#include <vector>

#include "kernels/call.hpp"

namespace clsweep {

// Real inputs are random in [-1, 1) and show a loss of precision. Small integers have exact sums,
// so they show one dropped term however long K is.
enum class Inputs : std::uint8_t { real, integer };

struct Verdict {
  double max_error = 0;
  std::string fault;  // empty if the output is right
};

// Seeded inputs for one call, and the output that double precision gives for them.
//
// Each row of A is a copy of one of 64 random rows, and each column of B likewise. So C has at most
// 64 x 64 distinct values, and every element of the largest product can be checked.
class Reference {
 public:
  // C is read, with a beta other than 0, only if the call `accumulates`.
  Reference(const Problem& problem, const Call& call, Inputs inputs, bool accumulates);

  [[nodiscard]] double alpha() const { return alpha_; }
  [[nodiscard]] double beta() const { return beta_; }
  // A byte that fills whatever must not be read or written. In floating point it makes a NaN.
  [[nodiscard]] std::byte poison() const;

  // A tensor's buffer before the call, up to its last element.
  [[nodiscard]] std::vector<std::byte> contents(Role role) const;

  // Judges C's buffer after the call, with the gaps in it and whatever follows it.
  [[nodiscard]] Verdict judge(std::span<const std::byte> output) const;

 private:
  struct Expected {
    double value;
    double tolerance;
  };

  // Which of the random rows a row of A, or a column of B, copies.
  [[nodiscard]] std::vector<std::uint8_t> patterns(Role role, std::int64_t matrix) const;
  [[nodiscard]] std::vector<std::uint8_t> patterns_in_use(Role role) const;
  [[nodiscard]] double input(Role role, std::uint64_t pattern, std::uint64_t place) const;
  void fill_operand(Role role, std::byte* first) const;
  void compute_expected();
  [[nodiscard]] Expected finish(double sum, double squares, int row_pattern,
                                int column_pattern) const;

  Problem given_;
  Problem problem_;  // row-major
  Call call_;
  Inputs inputs_;
  double alpha_ = 1;
  double beta_ = 0;
  std::vector<Expected> expected_;
};

}  // namespace clsweep
