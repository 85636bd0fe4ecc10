#pragma once

#include <Eigen/Core>
#include <bit>

#include "tuner/search/history.hpp"

namespace clsweep {

// Counts 0 as one.
inline bool is_power_of_two(int value) { return std::popcount<unsigned>(value) <= 1; }

// A Gaussian process over log time. Its covariance falls off exponentially with a weighted sum of
// three distances for each parameter: the gap in log2, whether the values differ, and whether only
// one of them is a power of two. The weights are fitted to the observations.
class Model {
 public:
  explicit Model(const Space& space);

  void fit(const History& history);
  // For each point, how much it is expected to improve on the best so far.
  [[nodiscard]] Eigen::VectorXd expected_improvement(const std::vector<Point>& points) const;

 private:
  static constexpr int kinds_of_distance = 3;
  // Points as positions in each parameter's values, one point a column.
  using Positions = Eigen::MatrixXi;

  [[nodiscard]] Positions positions_of(const std::vector<Point>& points) const;
  [[nodiscard]] Eigen::MatrixXd covariance(const Positions& a, const Positions& b) const;
  [[nodiscard]] Eigen::MatrixXd noisy(Eigen::MatrixXd matrix) const;
  [[nodiscard]] Eigen::VectorXd likelihood_gradient(const Positions& x,
                                                    const Eigen::VectorXd& y) const;
  void fit_weights(const Positions& x, const Eigen::VectorXd& y);

  const Space* space_;
  std::vector<Eigen::MatrixXd> distances_;  // between a parameter's values, for each kind
  Eigen::VectorXd prior_;
  Eigen::VectorXd log_weights_;  // one for each of those, then the noise
  std::size_t next_refit_ = 0;

  Positions known_;  // the observed points, then the pending ones
  Eigen::MatrixXd factor_;
  Eigen::VectorXd whitened_;
  double best_ = 0;
};

}  // namespace clsweep
