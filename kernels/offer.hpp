// What a family can do for one problem on one device.
#pragma once

#include <limits>
#include <stdexcept>
#include <variant>

#include "kernels/space.hpp"

namespace clsweep {

// Why a family, or one of its configs, cannot serve.
class Declined : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The microseconds that a call should take with a point, by the cost model. It is for ranking.
using Estimate = std::function<double(const Point&)>;

inline constexpr double unknown_us = std::numeric_limits<double>::infinity();

struct Offer {
  Space space;
  Config default_config;  // a family with a menu leaves it to the model
  Estimate estimate;      // a user's own family has none
  // A few sound programs. They are few, since each costs an application a build.
  std::vector<Point> menu;
  double gain_worth_a_program = 0.0025;  // for each place further down the menu
  bool is_last_resort = false;
  double default_us = unknown_us;  // Family::offer() fills it in
  // FIXED=1 gains about a hundredth here, and gives each problem programs of its own.
  bool fixing_gains_little = false;

  // Another version's config, with the defaults of the parameters that it lacks.
  [[nodiscard]] Config completed(Config config) const {
    config.insert(default_config.begin(), default_config.end());
    return config;
  }
  // The same, and without those that this space lacks.
  [[nodiscard]] Config fitted(Config config) const {
    std::erase_if(config, [&](const auto& entry) { return !default_config.contains(entry.first); });
    return completed(std::move(config));
  }

  [[nodiscard]] double estimate_of(const Config& config) const;
  // The same program, with launch parameters that the model expects to gain this share at least.
  [[nodiscard]] Point with_best_launch(Point point, double least_gain) const;
  // Gives each program of the menu its best launch, sorts them, and makes the first the default.
  // Returns whether any can run.
  bool choose_from_menu();
  // For launches before or after those of the family that made the offer.
  void add_to_estimate(double us);
};

using Answer = std::variant<Offer, Declined>;

}  // namespace clsweep
