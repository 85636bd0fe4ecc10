// How a config that won on one problem is expected to do on another.
#pragma once

#include "kernels/family.hpp"
#include "wire/records.hpp"

namespace clsweep {

// A guess's score is its expected time, over that of the best default. A default's own is this much
// more, since a winner has beaten it once.
inline constexpr double gain_of_tuning = 1.15;

// The least estimate among the defaults.
double best_default_us(const std::vector<FamilyOffer>& offers, bool portable_only = false);

// What the model expects of a config on one problem.
struct Rating {
  double over_all = 1;  // its time over that of the best default
  double over_own = 1;  // and over that of its own family's

  static Rating of(const std::vector<FamilyOffer>& offers, const std::string& family,
                   const Config& config, bool portable_only = false);

  // The score of a winner with this rating, and that one on its own problem. There it was at least
  // as fast as the defaults, whatever the model says. The model is surer within a family than
  // between two, so both count.
  [[nodiscard]] double score_beside(const Rating& at_home) const;
};

// With no geometry compiled in, and with launch parameters that suit the offer's problem.
Config refitted(const Offer& offer, Config config);

// A choice from a source that may have other kernels, as this release can run it. Nothing if not.
std::optional<Choice> adopted(Choice choice, const Device& device, const Problem& problem);

}  // namespace clsweep
