#include "tuner/sweep/problem_sweep.hpp"

namespace clsweep {

Subject ProblemSweep::subject_of(const Candidate& candidate) const {
  const Family& family = search.family_of(candidate);
  return {target, to_string(entry.problem), family.name(), family.hash(),
          search.case_of(candidate).config};
}

void ProblemSweep::learn(const Candidate& candidate, const Trial& trial, double slowdown) {
  const auto time = trial.timing ? std::optional(trial.timing->time_us / slowdown) : std::nullopt;
  search.proposals().observe(candidate, time);
  if (trial.outcome == Outcome::ok && time) {
    standings.set_time(candidate, *time, trial.checked);
  } else {
    standings.retire(candidate);
  }
}

std::vector<Candidate> ProblemSweep::champions() const {
  auto all = standings.winners();
  std::erase_if(all, [&, seen = false](const Candidate& winner) mutable {
    return search.family_of(winner).built_in() && std::exchange(seen, true);
  });
  return all;
}

bool ProblemSweep::is_examined(const Candidate& winner) const {
  return standings.records().at(winner).general || examined.contains(winner) ||
         !standings.time_of(winner);
}

bool ProblemSweep::is_settled() const {
  if (!settled_us) return false;
  const auto standing = champions();
  return !standing.empty() && std::ranges::all_of(standing, [&](const Candidate& winner) {
    return is_examined(winner);
  }) && standings.best_us().value_or(INFINITY) > 0.99 * *settled_us;
}

}  // namespace clsweep
