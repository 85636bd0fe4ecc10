// Picks by expected improvement, among random points and those near the best so far.
#include <deque>
#include <utility>

#include "tuner/search/model.hpp"
#include "tuner/search/strategy.hpp"

namespace clsweep {
namespace {

// The model starts after this many observations; sooner if some were of suggested points.
constexpr std::size_t cold_trials = 12;
constexpr std::size_t warm_trials = 4;
constexpr int draws_for_a_guess = 6;
constexpr std::size_t leaders = 5;
constexpr int random_candidates = 100;
constexpr int mutated_candidates = 200;
constexpr int climbs = 2;

auto roundness(const Point& point) { return std::ranges::count_if(point, is_power_of_two); }

std::vector<Point> fastest(const History& history, std::size_t count) {
  std::vector<Observation> timed;
  std::ranges::copy_if(history.observations, std::back_inserter(timed),
                       [](const Observation& observation) { return observation.time.has_value(); });
  std::ranges::sort(timed, {}, &Observation::time);
  std::vector<Point> points;
  for (std::size_t i = 0; i < std::min(count, timed.size()); ++i) points.push_back(timed[i].point);
  return points;
}

// The open points that a strategy is weighing.
class Candidates {
 public:
  Candidates(const History& history, bool may_build) : history_(history) {
    const auto& parameters = history.space->parameters();
    for (std::size_t p = 0; p < parameters.size(); ++p) {
      if (parameters[p].values.size() > 1 && (may_build || !parameters[p].needs_build))
        free_.push_back(p);
    }
  }

  void add(const Point& point) {
    if (history_.is_open(point) && weighed_.insert(point).second) fresh_.push_back(point);
  }

  void add_neighbours(const Point& centre) {
    for (const std::size_t p : free_) {
      Point point = centre;
      for (const int value : values(p)) {
        point[p] = value;
        add(point);
      }
    }
  }

  // Constraints often tie parameters together, so that no single change leads anywhere.
  void add_mutation(Point point, std::mt19937_64& random) {
    for (auto changes = free_.empty() ? 0 : 2 + random() % 3; changes > 0; --changes) {
      const std::size_t p = free_[random() % free_.size()];
      point[p] = values(p)[random() % values(p).size()];
    }
    add(point);
  }

  std::vector<Point> take() { return std::exchange(fresh_, {}); }

 private:
  [[nodiscard]] const std::vector<int>& values(std::size_t p) const {
    return history_.space->parameters()[p].values;
  }

  const History& history_;
  std::vector<std::size_t> free_;
  std::set<Point> weighed_;
  std::vector<Point> fresh_;
};

class ModelStrategy final : public Strategy {
 public:
  explicit ModelStrategy(const Space& space) : model_(space) {}

  std::optional<Point> next(const History& history, std::mt19937_64& random) override {
    if (history.observations.size() >= (history.suggested.empty() ? cold_trials : warm_trials)) {
      Candidates candidates(history, true);
      // Sampling a constrained space is slow, so a reservoir is renewed little by little.
      for (int i = 0; i < (reservoir_.empty() ? random_candidates : random_candidates / 8); ++i) {
        const auto point = history.space->sample(random);
        if (!point) break;
        reservoir_.push_front(*point);
      }
      if (std::ssize(reservoir_) > random_candidates) reservoir_.resize(random_candidates);
      for (const Point& point : reservoir_) candidates.add(point);
      if (auto point = most_promising(history, candidates, random)) return point;
    }
    return guess(history, random);
  }

  std::optional<Point> next_without_build(const History& history,
                                          std::mt19937_64& random) override {
    Candidates candidates(history, false);
    return most_promising(history, candidates, random);
  }

 private:
  std::optional<Point> guess(const History& history, std::mt19937_64& random) {
    Candidates nearby(history, true);
    for (int i = 0; i < mutated_candidates && !history.suggested.empty(); ++i) {
      nearby.add_mutation(history.suggested[random() % history.suggested.size()], random);
      if (auto points = nearby.take(); !points.empty()) return points.front();
    }
    // Hardware comes in powers of two, so with nothing else to go by they are the better guess.
    auto point = fallback_->next(history, random);
    for (int i = 1; point && i < draws_for_a_guess; ++i) {
      auto other = history.space->sample(random);
      if (other && history.is_open(*other) && roundness(*other) > roundness(*point))
        point = std::move(other);
    }
    return point;
  }

  std::optional<Point> most_promising(const History& history, Candidates& candidates,
                                      std::mt19937_64& random) {
    const auto best = fastest(history, leaders);
    for (const Point& point : best) {
      candidates.add_neighbours(point);
      for (std::size_t i = 0; i < mutated_candidates / best.size(); ++i)
        candidates.add_mutation(point, random);
    }
    std::optional<Point> choice;
    double highest = -1;
    for (int climb = 0; climb <= climbs; ++climb) {
      auto points = candidates.take();
      if (points.empty()) break;
      if (climb == 0) model_.fit(history);
      std::ranges::shuffle(points, random);  // breaks ties
      Eigen::Index top = 0;
      const double promise = model_.expected_improvement(points).maxCoeff(&top);
      if (promise <= highest) break;
      highest = promise;
      choice = points[top];
      candidates.add_neighbours(*choice);
    }
    return choice;
  }

  Model model_;
  std::deque<Point> reservoir_;
  std::unique_ptr<Strategy> fallback_ = random_strategy();
};

}  // namespace

std::unique_ptr<Strategy> model_strategy(const Space& space) {
  return std::make_unique<ModelStrategy>(space);
}

}  // namespace clsweep
