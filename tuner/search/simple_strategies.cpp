#include "tuner/search/strategy.hpp"

namespace clsweep {
namespace {

class Exhaustive : public Strategy {
 public:
  std::optional<Point> next(const History& history, std::mt19937_64& /*random*/) override {
    while (last_ && (last_ = history.space->after(*last_))) {
      if (!history.seen.contains(*last_)) break;
    }
    return last_;
  }

 private:
  std::optional<Point> last_ = Point();
};

class Random final : public Exhaustive {
 public:
  std::optional<Point> next(const History& history, std::mt19937_64& random) override {
    constexpr int max_repeats = 100;
    for (int i = 0; i < max_repeats; ++i) {
      auto point = history.space->sample(random);
      if (!point) break;
      if (!history.seen.contains(*point)) return point;
    }
    // So little is left that walking finds it sooner.
    return Exhaustive::next(history, random);
  }
};

}  // namespace

std::unique_ptr<Strategy> exhaustive_strategy() { return std::make_unique<Exhaustive>(); }
std::unique_ptr<Strategy> random_strategy() { return std::make_unique<Random>(); }

}  // namespace clsweep
