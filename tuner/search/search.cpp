#include "tuner/search/search.hpp"

#include <cmath>

namespace clsweep {

Search::Search(const std::vector<const Space*>& spaces, StrategyKind kind, std::uint64_t seed)
    : kind_(kind), random_(seed) {
  for (const Space* space : spaces) {
    arms_.push_back({.history = {space},
                     .strategy = kind == StrategyKind::model    ? model_strategy(*space)
                                 : kind == StrategyKind::random ? random_strategy()
                                                                : exhaustive_strategy()});
  }
}

void Search::suggest(const Candidate& candidate, bool urgent) {
  arms_[candidate.space].history.suggested.push_back(candidate.point);
  suggestions_.insert(urgent ? suggestions_.begin() : suggestions_.end(), candidate);
}

void Search::open_with(const Candidate& candidate) {
  arms_[candidate.space].history.suggested.push_back(candidate.point);
  arms_[candidate.space].opening = candidate.point;
}

bool Search::was_suggested(const Candidate& candidate) const {
  return std::ranges::count(arms_[candidate.space].history.suggested, candidate.point) > 0;
}

// How much of the effort each space deserves. One that has shown less than the leader's speed gets
// far less, and the more it has been tried, the more its best is taken at its word.
std::vector<double> Search::shares() const {
  double best = std::numeric_limits<double>::max();
  for (const Arm& arm : arms_) best = std::min(best, arm.best.value_or(best));
  const bool has_leader = best < std::numeric_limits<double>::max();
  std::vector<double> result;
  constexpr double untried_share = 0.03;
  for (double by_promise = 1; const Arm& arm : arms_) {
    const auto tried = static_cast<double>(arm.history.observations.size());
    const double share =
        arm.best ? std::pow(best / *arm.best, 2.5 + std::sqrt(tried)) : by_promise / (1 + tried);
    result.push_back(arm.closed ? 0 : kind_ == StrategyKind::model ? std::max(share, 1e-9) : 1);
    // While nothing has worked, the next in line gets its turn at once.
    if (has_leader || (!arm.closed && tried == 0)) by_promise = untried_share;
  }
  return result;
}

Candidate Search::hand_out(Candidate candidate) {
  History& history = arms_[candidate.space].history;
  history.seen.insert(candidate.point);
  history.pending.insert(candidate.point);
  return candidate;
}

void Search::withdraw(const Candidate& candidate) {
  History& history = arms_[candidate.space].history;
  if (history.pending.erase(candidate.point) == 0) return;
  history.seen.erase(candidate.point);
  suggestions_.push_front(candidate);
}

std::optional<Candidate> Search::propose() {
  while (!suggestions_.empty()) {
    Candidate candidate = std::move(suggestions_.front());
    suggestions_.pop_front();
    const Arm& arm = arms_[candidate.space];
    if (!arm.closed && !arm.history.seen.contains(candidate.point))
      return hand_out(std::move(candidate));
  }
  while (!std::ranges::all_of(arms_, &Arm::closed)) {
    const auto weights = shares();
    const auto space =
        std::discrete_distribution<std::size_t>(weights.begin(), weights.end())(random_);
    Arm& arm = arms_[space];
    if (arm.opening && !arm.history.seen.contains(*arm.opening))
      return hand_out({space, *arm.opening});
    if (auto point = arm.strategy->next(arm.history, random_)) return hand_out({space, *point});
    arm.closed = true;
  }
  return std::nullopt;
}

std::optional<Candidate> Search::propose_without_build() {
  if (std::ranges::all_of(arms_, &Arm::closed)) return std::nullopt;
  const auto weights = shares();
  const auto space =
      std::discrete_distribution<std::size_t>(weights.begin(), weights.end())(random_);
  auto point = arms_[space].strategy->next_without_build(arms_[space].history, random_);
  if (!point) return std::nullopt;
  return hand_out({space, *point});
}

void Search::observe(const Candidate& candidate, std::optional<double> time) {
  Arm& arm = arms_[candidate.space];
  auto& observations = arm.history.observations;
  // A config that was timed may later fail a check.
  if (!arm.history.seen.insert(candidate.point).second &&
      arm.history.pending.erase(candidate.point) == 0) {
    std::erase_if(observations,
                  [&](const Observation& old) { return old.point == candidate.point; });
  }
  observations.push_back({candidate.point, time});
  arm.best.reset();
  for (const Observation& observation : observations) {
    if (observation.time)
      arm.best = std::min(*observation.time, arm.best.value_or(*observation.time));
  }
}

}  // namespace clsweep
