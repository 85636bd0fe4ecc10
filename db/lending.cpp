#include "db/lending.hpp"

#include <cmath>

namespace clsweep {

double best_default_us(const std::vector<FamilyOffer>& offers, bool portable_only) {
  double best = unknown_us;
  for (const FamilyOffer& entry : offers) {
    if (!portable_only || entry.family->portable()) best = std::min(best, entry.offer.default_us);
  }
  return best;
}

Rating Rating::of(const std::vector<FamilyOffer>& offers, const std::string& family,
                  const Config& config, bool portable_only) {
  for (const auto& [offered, offer] : offers) {
    const double us =
        offered->name() == family ? offer.estimate_of(offer.fitted(config)) : unknown_us;
    if (us != unknown_us)
      return {us / best_default_us(offers, portable_only), us / offer.default_us};
  }
  return {};
}

double Rating::score_beside(const Rating& at_home) const {
  return std::sqrt(over_all / std::max(at_home.over_all, 1.0) * over_own /
                   std::max(at_home.over_own, 1.0));
}

Config refitted(const Offer& offer, Config config) {
  // What was measured on a neighbour is not given up for less.
  constexpr double least_gain = 0.05;
  if (config.contains("FIXED")) config["FIXED"] = 0;
  const auto point = offer.space.point_of(config);
  return point ? offer.space.config_of(offer.with_best_launch(*point, least_gain)) : config;
}

std::optional<Choice> adopted(Choice choice, const Device& device, const Problem& problem) {
  const Family* family = find_family(built_in_families(), choice.family);
  if (family == nullptr) return std::nullopt;
  const bool passed_here = choice.match <= Match::nearest || choice.inherited;
  // A source that gives such a default for these very kernels has seen their proof.
  const bool trusted = choice.match == Match::by_default &&
                       may_be_default(*family, device, choice.family_hash == family->hash());
  if (!family->portable() && !passed_here && !trusted) return std::nullopt;
  const auto answer = family->offer(problem, device);
  const auto* offer = std::get_if<Offer>(&answer);
  if (offer == nullptr) return std::nullopt;
  if (choice.family_hash != family->hash()) {
    if (!family->inherits_from(choice.family_hash)) return std::nullopt;
    choice = {.family = family->name(),
              .family_hash = family->hash(),
              .config = offer->completed(choice.config),
              .match = std::max(choice.match, Match::related),
              .inherited = passed_here,
              .range = choice.range};
  }
  if (offer->space.objection(choice.config)) return std::nullopt;
  return choice;
}

}  // namespace clsweep
