#include "tuner/sweep/problem_search.hpp"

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
std::vector<FamilyOffer> sparing_builds(std::vector<FamilyOffer> offers, StrategyKind strategy) {
  for (auto& [family, offer] : offers) {
    if (!offer.fixing_gains_little || strategy != StrategyKind::model) continue;
    const auto& parameters = offer.space.parameters();
    const auto fixed =
        std::ranges::find(parameters, "FIXED", &Space::Parameter::name) - parameters.begin();
    offer.space.prefer("programs are shared",
                       Formula([fixed](const Point& point) { return 1 - point[fixed]; }));
  }
  return offers;
}

}  // namespace

ProblemSearch::ProblemSearch(const Problem& problem, const Device& device, const Families& families,
                             const SweepOptions& options)
    : problem_(problem),
      strategy_(options.strategy),
      offers_(sparing_builds(offers_for(families, problem, device), options.strategy)),
      search_(spaces_of(offers_), options.strategy, options.seed) {
  for (const auto& [family, offer] : offers_) {
    const auto candidate = candidate_for(family->name(), offer.default_config);
    if (!candidate) continue;
    const auto names_it = [&name = family->name()](const auto& wanted) {
      return goes_by(name, wanted);
    };
    if (!options.only.empty() && std::ranges::none_of(options.only, names_it)) {
      search_.close(candidate->space);
      continue;
    }
    if (!default_ && (family->portable() || !family->built_in())) default_ = candidate;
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

void ProblemSearch::suggest_defaults(Promise least) {
  for (const auto& [family, offer] : offers_) {
    const auto candidate = candidate_for(family->name(), offer.default_config);
    if (candidate && offer.promise >= least) search_.suggest(*candidate);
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
  if (candidate && offers_[candidate->space].offer.fixing_gains_little) {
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
  if (strategy_ != StrategyKind::model || !best) return;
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
