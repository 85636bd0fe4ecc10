#include "kernels/offer.hpp"

#include <algorithm>

namespace clsweep {
namespace {

// The model is not exact enough to give up a launch for less.
constexpr double least_believed_gain = 0.01;
// Values are in order, so past one this much worse than the best there is no better one.
constexpr double hopeless = 1.5;

}  // namespace

double Offer::estimate_of(const Config& config) const {
  const auto point = estimate ? space.point_of(config) : std::nullopt;
  return point ? estimate(*point) : unknown_us;
}

Point Offer::with_best_launch(Point point, double least_gain) const {
  if (!estimate) return point;
  const Point given = point;
  const double given_us = estimate(given);
  double best_us = given_us;
  // Twice, since the parameters depend on each other.
  for (int pass = 0; pass < 2 && (pass == 0 || point != given); ++pass) {
    for (std::size_t i = 0; i < point.size(); ++i) {
      const Space::Parameter& parameter = space.parameters()[i];
      if (parameter.needs_build) continue;
      int best = point[i];
      for (const int value : parameter.values) {
        if (value == best) continue;
        point[i] = value;
        const double us = estimate(point);
        if (value > best && us > hopeless * best_us) break;
        if (us < best_us * (1 - least_believed_gain) && space.worth_trying(point))
          std::tie(best, best_us) = std::pair(value, us);
      }
      point[i] = best;
    }
  }
  return best_us < given_us * (1 - least_gain) ? point : given;
}

bool Offer::choose_from_menu() {
  std::erase_if(menu, [&](const Point& point) { return !space.can_run(point); });
  if (menu.empty()) return false;
  const Point smallest = menu.back();
  std::erase_if(menu, [&](const Point& point) { return !space.worth_trying(point); });
  if (menu.empty()) menu = {smallest};

  std::multimap<double, Point> by_time;
  for (double handicap = 1; Point & point : menu) {
    point = with_best_launch(std::move(point), 0);
    const double us = estimate(point) * handicap;
    by_time.emplace(us, std::move(point));
    handicap += gain_worth_a_program;
  }
  std::ranges::transform(by_time, menu.begin(),
                         [](auto& entry) { return std::move(entry.second); });
  default_config = space.config_of(menu.front());
  return true;
}

void Offer::add_to_estimate(double us) {
  estimate = [own = std::move(estimate), us](const Point& point) { return own(point) + us; };
}

}  // namespace clsweep
