#pragma once

#include <cmath>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "kernels/call.hpp"

namespace clsweep {

// Real inputs are random in [-1, 1) and show a loss of precision. Small integers have exact sums,
// so they show one dropped term however long a sum is. A few infinities and NaNs among those show a
// term that should not be there, even if its other factor is zero.
enum class Inputs : std::uint8_t { real, integer, non_finite };

struct Verdict {
  double max_error = 0;
  std::string fault;  // empty if the output is right
};

struct Scaling {
  bool accumulates = false;  // C is read, with a beta other than 0
  bool takes_alpha = true;   // a user's kernel may lack either
  bool takes_beta = true;
};

// Seeded inputs for one call, and the output that double precision gives for them. Large inputs are
// put together at random from a few rows or planes, so every element of any output can be checked.
class Reference {
 public:
  Reference(const Reference&) = delete;
  Reference& operator=(const Reference&) = delete;
  virtual ~Reference() = default;

  [[nodiscard]] double alpha() const { return alpha_; }
  [[nodiscard]] double beta() const { return beta_; }
  static constexpr double slope = 0.25;  // of a leaky ReLU
  // A byte that fills whatever must not be read or written. In floating point it makes a NaN.
  [[nodiscard]] std::byte poison() const;

  // A tensor's buffer before the call, up to its last element.
  [[nodiscard]] virtual std::vector<std::byte> contents(Role role) const = 0;

  // Judges C's buffer after the call, with the gaps in it and whatever follows it. See
  // Family::sums_directly().
  [[nodiscard]] virtual Verdict judge(std::span<const std::byte> output,
                                      bool summed_directly) const = 0;

 protected:
  struct Expected {
    double value;
    double tolerance;
    bool may_be_nan = false;
  };

  struct Arithmetic {
    Type input;
    Type output;
    Activation activation;
    std::int64_t terms;
    bool may_round_weights = false;  // to the type of the activations, as they are decoded
    bool half_sums = false;
  };

  Reference(const Arithmetic& arithmetic, Inputs inputs, Scaling scaling);

  [[nodiscard]] double input(Role role, std::uint64_t pattern, std::uint64_t position) const;
  [[nodiscard]] bool has_non_finite_inputs() const { return inputs_ == Inputs::non_finite; }
  [[nodiscard]] bool has_real_inputs() const { return inputs_ == Inputs::real; }
  static double non_finite(std::uint64_t bits);
  // One of `count` places, and often the first or the last, where kernels have special cases.
  static std::int64_t place_among(std::int64_t count, std::uint64_t bits);
  // The root of the mean square of one product.
  [[nodiscard]] double typical_term() const;
  // How far a sum may be off, given the root of the sum of its terms' squares.
  [[nodiscard]] double error_of_direct_sum(double sum, double root_squares) const;
  [[nodiscard]] Expected finish(double sum, double sum_error, double old, double bias) const;

  // Says where `gap` was written to, if it was. It starts `first` elements from C's first.
  [[nodiscard]] std::string stray_write(std::span<const std::byte> gap, std::int64_t first) const;
  static bool accepts(const Expected& expected, double value, Verdict& verdict) {
    if (std::isnan(value)) return expected.may_be_nan;
    const double error = value == expected.value ? 0 : std::abs(value - expected.value);
    if (error > verdict.max_error) verdict.max_error = error;
    return error <= expected.tolerance;
  }
  static std::string mismatch(const std::string& element, double value, const Expected& expected);

 private:
  [[nodiscard]] double error_of_half_sum(double sum, double root_squares) const;

  Arithmetic arithmetic_;
  Inputs inputs_;
  double alpha_ = 1;
  double beta_ = 0;
};

std::unique_ptr<Reference> make_reference(const Problem& problem, const Call& call, Inputs inputs,
                                          Scaling scaling);
std::unique_ptr<Reference> make_gemm_reference(const Gemm& problem, const Call& call, Inputs inputs,
                                               Scaling scaling);
std::unique_ptr<Reference> make_conv_reference(const Conv& problem, const Call& call, Inputs inputs,
                                               Scaling scaling);

// Random bits that depend on nothing but the arguments.
std::uint64_t scramble(Role role, std::uint64_t a, std::uint64_t b);

}  // namespace clsweep
