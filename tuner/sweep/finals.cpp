#include "tuner/sweep/finals.hpp"

#include "checking/awkward_cases.hpp"

namespace clsweep {
namespace {

constexpr std::size_t finalist_count = 4;
constexpr int planned_rounds = 5;
constexpr double most_rounds_for_a_gain = 25;
constexpr double gain_share = 0.03;

std::vector<Candidate> finalists(const ProblemSweep& problem, const SweepContext& context) {
  const double best = problem.standings.best_us().value_or(0);
  const auto within = [&](double factor, std::vector<Candidate> candidates) {
    std::erase_if(candidates, [&](const Candidate& candidate) {
      return problem.standings.time_of(candidate).value_or(INFINITY) > factor * best;
    });
    return candidates;
  };
  // Builds disturb the trials of short calls most, so more of those get another chance.
  auto field = context.is_bound_by_launches(best)
                   ? within(1.5, problem.standings.fastest(2 * finalist_count))
                   : within(1.15, problem.standings.fastest(finalist_count));
  std::ranges::move(within(1.5, problem.standings.fastest_of_each_family()),
                    std::back_inserter(field));
  for (bool seen = false; const Candidate& leader : problem.standings.fastest_of_each_family()) {
    if (!problem.search.family_of(leader).built_in() || !std::exchange(seen, true))
      field.push_back(leader);
  }
  return field;
}

double default_us(const ProblemSweep& problem) {
  const auto& usual = problem.search.default_candidate();
  return usual ? problem.standings.time_of(*usual).value_or(0) : 0;
}

}  // namespace

double Finals::round_seconds(const ProblemSweep& problem) const {
  constexpr double typical_field = 5;
  const auto best = problem.standings.best_us();
  return best ? typical_field * races_.sample_seconds(*best) +
                    races_.sample_seconds(default_us(problem))
              : 0;
}

// For one round of each winner against its default.
double Finals::pair_seconds(const std::list<ProblemSweep>& problems) const {
  double total = 0;
  for (const ProblemSweep& problem : problems) {
    if (const auto best = problem.standings.best_checked_us())
      total += races_.sample_seconds(*best) + races_.sample_seconds(default_us(problem));
  }
  return total;
}

double Finals::seconds_needed(const std::list<ProblemSweep>& problems) const {
  constexpr double awkward_builds = 1.7;
  double total = std::min(most_rounds_for_a_gain * pair_seconds(problems),
                          gain_share * context_.budget.total());
  double builds = 0;
  for (const ProblemSweep& problem : problems) {
    if (!problem.standings.best_us() || problem.is_settled()) continue;
    // Checks cost a few calls, and a few passes over C on the host.
    total += (planned_rounds + 2) * round_seconds(problem) + 0.1 +
             2e-8 * tensor(problem.entry.problem, Role::c).elements();
    builds += awkward_builds;
  }
  const Evaluator& evaluator = context_.evaluator;
  return total + (std::ceil(builds / evaluator.jobs()) + 1) * evaluator.typical_build_seconds();
}

std::vector<ProblemSweep*> Finals::check_on_other_shapes(
    const std::vector<ProblemSweep*>& problems) {
  struct Exam {
    ProblemSweep* problem;
    Candidate winner;
    std::vector<Case> cases;
    // Shared with the builds, which may outlast this call.
    std::shared_ptr<int> builds_left = std::make_shared<int>(0);
  };
  Evaluator& evaluator = context_.evaluator;
  std::vector<Exam> exams;
  for (ProblemSweep* problem : problems) {
    for (const Candidate& winner : problem->champions()) {
      if (problem->is_examined(winner)) continue;
      const Family& family = problem->search.family_of(winner);
      const Exam& exam = exams.emplace_back(
          Exam{problem, winner,
               awkward_cases(problem->search.case_of(winner), family, context_.device)});
      for (const Case& awkward : exam.cases) {
        if (evaluator.has_built(awkward, family)) continue;
        ++*exam.builds_left;
        // A build that fails will fail again in the check, which records it.
        evaluator.build(awkward, family,
                        [left = exam.builds_left](const auto&, double) { --*left; });
      }
    }
  }
  std::vector<ProblemSweep*> failed;
  for (const Exam& exam : exams) {
    while (*exam.builds_left > 0) evaluator.collect_builds(1);
    if (!trials_.examine(*exam.problem, exam.winner, exam.cases) &&
        std::ranges::count(failed, exam.problem) == 0)
      failed.push_back(exam.problem);
  }
  return failed;
}

void Finals::hold(std::list<ProblemSweep>& problems, double until) {
  std::vector<ProblemSweep*> open;
  for (ProblemSweep& problem : problems) {
    if (!problem.is_settled()) open.push_back(&problem);
  }
  while (!open.empty()) {
    double seconds_a_round = 1e-9;
    for (const ProblemSweep* problem : open) seconds_a_round += round_seconds(*problem);
    const double affordable = (until - context_.budget.spent()) / 3 / seconds_a_round;
    const int rounds = static_cast<int>(std::clamp(affordable, 2.0, 7.0)) | 1;
    for (ProblemSweep* problem : open) {
      // When every finalist fails its checks, the next ones get their turn.
      while (problem->standings.best_us()) {
        races_.hold(*problem, finalists(*problem, context_), rounds);
        if (!problem->standings.records().empty()) break;
      }
      problem->settled_us = problem->standings.best_us();
    }
    open = check_on_other_shapes(open);
  }
}

void Finals::time_gains(std::list<ProblemSweep>& problems, double until) {
  const double affordable = (until - context_.budget.spent()) / (pair_seconds(problems) + 1e-9);
  // With fewer rounds, the finals have said it as well.
  if (affordable < planned_rounds) return;
  for (ProblemSweep& problem : problems)
    races_.time_against_default(problem,
                                static_cast<int>(std::min(affordable, most_rounds_for_a_gain)));
}

}  // namespace clsweep
