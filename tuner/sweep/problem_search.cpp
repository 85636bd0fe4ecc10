#include "tuner/sweep/problem_search.hpp"

#include "db/proofs.hpp"

namespace clsweep {
namespace {

std::vector<const Space*> spaces_of(const std::vector<FamilyOffer>& offers) {
  std::vector<const Space*> spaces(offers.size());
  std::ranges::transform(offers, spaces.begin(),
                         [](const FamilyOffer& entry) { return &entry.offer.space; });
  return spaces;
}

// Programs with no geometry in them serve every problem of a workload, and builds are what a sweep
// is short of. So the model keeps to those, and only a leader is tried the other way.
std::vector<FamilyOffer> sparing_builds(std::vector<FamilyOffer> offers, StrategyKind strategy,
                                        bool may_fix) {
  for (auto& [family, offer] : offers) {
    const bool spares = may_fix ? offer.fixing_gains_little && strategy == StrategyKind::model
                                : family->built_in() && offer.default_config.contains("FIXED");
    if (!spares) continue;
    const auto& parameters = offer.space.parameters();
    const auto fixed =
        std::ranges::find(parameters, "FIXED", &Space::Parameter::name) - parameters.begin();
    offer.space.prefer("programs are shared",
                       Formula([fixed](const Point& point) { return 1 - point[fixed]; }));
  }
  return offers;
}

}  // namespace

ProblemSearch::ProblemSearch(const Problem& problem, const SweepContext& context)
    : problem_(problem),
      strategy_(context.options.strategy),
      may_fix_(!context.landmarks.contains(problem)),
      offers_(sparing_builds(offers_for(context.families, problem, context.device), strategy_,
                             may_fix_)),
      search_(spaces_of(offers_), strategy_, context.options.seed) {
  for (const auto& [family, offer] : offers_) {
    const auto candidate = candidate_for(family->name(), offer.default_config);
    if (!candidate) continue;
    if (!context.options.tries(family->name())) {
      search_.close(candidate->space);
      continue;
    }
    if (!default_ && (!family->built_in() ||
                      is_trusted(context.store, context.device, *family, type_of(problem))))
      default_ = candidate;
    search_.open_with(*candidate);
  }
}

Case ProblemSearch::case_of(const Candidate& candidate) const {
  return dense_case(problem_, family_of(candidate).name(),
                    offer_of(candidate).offer.space.config_of(candidate.point));
}

std::optional<Candidate> ProblemSearch::candidate_for(const std::string& family,
                                                      const Config& config) const {
  for (std::size_t i = 0; i < offers_.size(); ++i) {
    if (offers_[i].family->name() != family) continue;
    const Offer& offer = offers_[i].offer;
    const auto point = offer.space.point_of(offer.completed(config));
    if (point && offer.space.can_run(*point)) return Candidate{i, *point};
  }
  return std::nullopt;
}

void ProblemSearch::suggest_favourites(std::int64_t evaluations) {
  // The model may be this far out between families, and between one family's programs.
  constexpr double doubt_of_a_family = 2.5;
  constexpr double doubt_of_a_program = 1.3;
  // A sweep of a few trials must still reach every family.
  const std::int64_t most_programs = std::min<std::int64_t>(3, evaluations / 8);
  const double best_us = default_ ? offer_of(*default_).offer.default_us : unknown_us;
  std::multimap<double, Candidate> others;
  for (std::size_t i = 0; i < offers_.size(); ++i) {
    const Offer& offer = offers_[i].offer;
    const auto usual = candidate_for(offers_[i].family->name(), offer.default_config);
    if (!usual || offer.is_last_resort) continue;
    if (!offer.estimate || offer.default_us <= doubt_of_a_family * best_us) search_.suggest(*usual);
    for (const Point& point : offer.menu) {
      const double us = offer.estimate(point);
      if (point != usual->point && us <= doubt_of_a_program * best_us)
        others.emplace(us, Candidate{i, point});
    }
  }
  if (strategy_ != StrategyKind::model) return;
  for (std::int64_t taken = 0; const auto& entry : others) {
    if (taken++ < most_programs) search_.suggest(entry.second);
  }
}

bool ProblemSearch::suggest(const std::string& family, Config config, bool urgent) {
  // Another driver's config may use a choice that this one lacks, such as a cap on registers.
  for (const auto& [offered, offer] : offers_) {
    if (offered->name() != family) continue;
    for (const auto& parameter : offer.space.parameters()) {
      if (parameter.values.size() == 1) config[parameter.name] = parameter.values.front();
    }
  }
  auto candidate = candidate_for(family, config);
  if (candidate && config.contains("FIXED") &&
      (!may_fix_ || offers_[candidate->space].offer.fixing_gains_little)) {
    config["FIXED"] = 0;
    candidate = candidate_for(family, config);
  }
  if (!candidate || !offers_[candidate->space].offer.space.worth_trying(candidate->point))
    return false;
  search_.suggest(*candidate, urgent);
  return true;
}

void ProblemSearch::suggest_fixed_twin(const Candidate& tried, const Standings& standings,
                                       std::int64_t trials) {
  constexpr double greatest_gain = 1.25;
  const auto best = standings.best_us();
  if (strategy_ != StrategyKind::model || !best || !may_fix_) return;
  if (trials >= next_fixing_) {
    next_fixing_ *= 2;
    Case leader = case_of(standings.fastest(1).front());
    leader.config["FIXED"] = 1;
    if (const auto fixed = candidate_for(leader.family, leader.config)) search_.suggest(*fixed);
  }
  if (offer_of(tried).offer.fixing_gains_little) return;
  Case twin = case_of(tried);
  const auto fixed = twin.config.find("FIXED");
  const auto time = standings.time_of(tried);
  if (fixed == twin.config.end() || fixed->second != 0) return;
  if (!time || *time > 0.98 * best_unfixed_us_.value_or(INFINITY)) return;
  best_unfixed_us_ = time;
  fixed->second = 1;
  if (*time < greatest_gain * *best) suggest(twin.family, twin.config, false);
}

std::optional<Candidate> ProblemSearch::adopted(const Case& other,
                                                const Standings& standings) const {
  auto candidate = candidate_for(other.family, other.config);
  if (!candidate) return std::nullopt;
  const Offer& offer = offers_[candidate->space].offer;
  Point guide = *offer.space.point_of(offer.default_config);
  for (const Candidate& leader : standings.fastest_of_each_family()) {
    if (leader.space == candidate->space) guide = leader.point;
  }
  for (std::size_t p = 0; p < guide.size(); ++p) {
    if (!offer.space.parameters()[p].needs_build) candidate->point[p] = guide[p];
  }
  return search_.is_open(*candidate) ? candidate : std::nullopt;
}

void ProblemSearch::close(const Family& family) {
  for (std::size_t i = 0; i < offers_.size(); ++i) {
    if (offers_[i].family == &family) search_.close(i);
  }
}

}  // namespace clsweep
