#include "tuner/search/model.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <numbers>

namespace clsweep {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

// The cost of a fit grows with the cube of this.
constexpr std::size_t max_observations = 200;
constexpr std::size_t refit_interval = 10;
constexpr int fit_steps = 12;
constexpr double fit_rate = 0.5;
// What is expected before any fit. The weights are for all parameters together.
constexpr std::array prior_weights{0.375, 0.125, 1.5};
constexpr double prior_noise = 0.01;
constexpr double prior_variance = 3;

double position(int value) {
  return std::copysign(std::log2(std::max(std::abs(value) * 2.0, 1.0)), value);
}

MatrixXd between_values(const std::vector<int>& values, const auto& distance) {
  return MatrixXd::NullaryExpr(std::ssize(values), std::ssize(values), [&](Index i, Index j) {
    return static_cast<double>(distance(values[i], values[j]));
  });
}

double log_time(const Observation& observation) {
  return std::log(observation.time.value_or(std::numeric_limits<double>::max()));
}

// With too many, the fastest half and then the latest.
std::vector<Observation> most_telling(std::vector<Observation> all) {
  if (all.size() <= max_observations) return all;
  constexpr auto half = static_cast<std::ptrdiff_t>(max_observations / 2);
  std::ranges::nth_element(all.begin(), all.begin() + half, all.end() - half, {}, log_time);
  all.erase(all.begin() + half, all.end() - half);
  return all;
}

// The slowest are clipped, since just how slow they are is of no interest; then standardised.
VectorXd targets_of(const std::vector<Observation>& observations) {
  std::vector<double> times;
  for (const Observation& observation : observations) {
    if (observation.time) times.push_back(log_time(observation));
  }
  std::ranges::sort(times);
  const double ceiling = times.empty() ? 0 : times[times.size() * 7 / 10];
  VectorXd y = VectorXd::NullaryExpr(std::ssize(observations), [&](Index i) {
    return std::min(log_time(observations[i]), ceiling);
  });
  y.array() -= y.mean();
  return y / std::max(std::sqrt(y.squaredNorm() / static_cast<double>(y.size())), 1e-9);
}

}  // namespace

Model::Model(const Space& space) : space_(&space) {
  double varying = 0;
  for (const auto& parameter : space.parameters()) {
    const auto& values = parameter.values;
    if (values.size() > 1) ++varying;
    distances_.push_back(
        between_values(values, [](int a, int b) { return std::abs(position(a) - position(b)); }));
    distances_.push_back(between_values(values, std::not_equal_to()));
    distances_.push_back(between_values(
        values, [](int a, int b) { return is_power_of_two(a) != is_power_of_two(b); }));
  }
  prior_ = VectorXd::NullaryExpr(std::ssize(distances_) + 1, [&](Index i) {
    return std::log(prior_weights.at(i % kinds_of_distance) / std::max(varying, 1.0));
  });
  prior_[prior_.size() - 1] = std::log(prior_noise);
  log_weights_ = prior_;
}

Model::Positions Model::positions_of(const std::vector<Point>& points) const {
  const auto& parameters = space_->parameters();
  return Positions::NullaryExpr(std::ssize(parameters), std::ssize(points), [&](Index p, Index i) {
    const auto& values = parameters[p].values;
    return static_cast<int>(std::ranges::find(values, points[i][p]) - values.begin());
  });
}

MatrixXd Model::covariance(const Positions& a, const Positions& b) const {
  MatrixXd result = MatrixXd::Ones(a.cols(), b.cols());
  for (Index p = 0; p < a.rows(); ++p) {
    const Index first = p * kinds_of_distance;
    if (distances_[first].size() == 1) continue;
    MatrixXd total = MatrixXd::Zero(distances_[first].rows(), distances_[first].cols());
    for (Index i = first; i < first + kinds_of_distance; ++i)
      total += std::exp(log_weights_[i]) * distances_[i];
    // The factor between each of a's points and each value, so that the inner loop is over columns.
    const MatrixXd factors = (-total).array().exp().matrix().eval()(a.row(p), Eigen::all);
    for (Index j = 0; j < b.cols(); ++j) result.col(j).array() *= factors.col(b(p, j)).array();
  }
  return result;
}

MatrixXd Model::noisy(MatrixXd matrix) const {
  matrix.diagonal().array() += std::exp(log_weights_[log_weights_.size() - 1]) + 1e-6;
  return matrix;
}

VectorXd Model::likelihood_gradient(const Positions& x, const VectorXd& y) const {
  const MatrixXd k = covariance(x, x);
  const MatrixXd inverse = noisy(k).llt().solve(MatrixXd::Identity(y.size(), y.size()));
  const VectorXd alpha = inverse * y;
  const MatrixXd by_covariance = (alpha * alpha.transpose() - inverse) / 2;
  const MatrixXd by_distance = -by_covariance.cwiseProduct(k);

  VectorXd gradient(log_weights_.size());
  for (Index p = 0; p < x.rows(); ++p) {
    const Index first = p * kinds_of_distance;
    MatrixXd by_pair = MatrixXd::Zero(distances_[first].rows(), distances_[first].cols());
    for (Index j = 0; j < x.cols(); ++j) {
      for (Index i = 0; i < j; ++i) by_pair(x(p, i), x(p, j)) += 2 * by_distance(i, j);
    }
    for (Index i = first; i < first + kinds_of_distance; ++i)
      gradient[i] = by_pair.cwiseProduct(distances_[i]).sum();
  }
  gradient[gradient.size() - 1] = by_covariance.trace();
  return gradient.array() * log_weights_.array().exp();
}

// Gradient ascent on the posterior, with each weight's step scaled by its recent gradients.
void Model::fit_weights(const Positions& x, const VectorXd& y) {
  Eigen::ArrayXd squares = Eigen::ArrayXd::Constant(log_weights_.size(), 0.1);
  for (int step = 0; step < fit_steps; ++step) {
    const VectorXd gradient = likelihood_gradient(x, y) - (log_weights_ - prior_) / prior_variance;
    squares += gradient.array().square();
    log_weights_.array() += fit_rate * gradient.array() / squares.sqrt();
  }
}

void Model::fit(const History& history) {
  const auto observations = most_telling(history.observations);
  const VectorXd y = targets_of(observations);
  std::vector<Point> points(observations.size());
  std::ranges::transform(observations, points.begin(), &Observation::point);
  if (const std::size_t count = history.observations.size(); count >= next_refit_) {
    fit_weights(positions_of(points), y);
    next_refit_ = count + std::max(refit_interval, count / 8);
  }
  // Pending points leave the mean alone but take away uncertainty, which spreads a batch out.
  points.insert(points.end(), history.pending.begin(), history.pending.end());
  known_ = positions_of(points);
  factor_ = noisy(covariance(known_, known_)).llt().matrixL();
  whitened_ = factor_.topLeftCorner(y.size(), y.size()).triangularView<Eigen::Lower>().solve(y);
  best_ = y.minCoeff();
}

VectorXd Model::expected_improvement(const std::vector<Point>& points) const {
  const MatrixXd v =
      factor_.triangularView<Eigen::Lower>().solve(covariance(known_, positions_of(points)));
  return VectorXd::NullaryExpr(v.cols(), [&](Index i) {
    const double gain = best_ - v.col(i).head(whitened_.size()).dot(whitened_);
    const double deviation = std::sqrt(std::max(1 - v.col(i).squaredNorm(), 1e-12));
    const double z = gain / deviation;
    return gain * std::erfc(-z / std::numbers::sqrt2) / 2 +
           deviation * std::exp(-z * z / 2) * std::numbers::inv_sqrtpi / std::numbers::sqrt2;
  });
}

}  // namespace clsweep
