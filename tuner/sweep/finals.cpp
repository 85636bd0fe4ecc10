#include "tuner/sweep/finals.hpp"

#include "checking/awkward_cases.hpp"
#include "os/clock.hpp"
#include "worker/sampling.hpp"

namespace clsweep {
namespace {

constexpr std::size_t finalist_count = 4;
constexpr int planned_rounds = 5;

std::vector<Candidate> finalists(const Contest& contest) {
  const double best = contest.best_us().value_or(0);
  const auto within = [&](double factor, std::vector<Candidate> candidates) {
    std::erase_if(candidates, [&](const Candidate& candidate) {
      return contest.time_of(candidate).value_or(INFINITY) > factor * best;
    });
    return candidates;
  };
  auto field = within(1.15, contest.fastest(finalist_count));
  auto others = contest.fastest_of_each_family();
  if (const auto& fallback = contest.default_candidate()) others.push_back(*fallback);
  std::ranges::move(within(1.5, others), std::back_inserter(field));
  for (bool seen = false; const Candidate& leader : contest.fastest_of_each_family()) {
    if (!contest.family_of(leader).built_in() || !std::exchange(seen, true))
      field.push_back(leader);
  }
  return field;
}

double round_seconds(const Contest& contest) {
  constexpr double typical_field = 6;
  const double shortest_sample =
      0.002 + 0.001 * samples_long_on(contest.device(), Referee::race_samples_long);
  const auto best = contest.best_us();
  return best ? typical_field * (shortest_sample + *best / 1e6) : 0;
}

// Returns the contests whose winner failed.
std::vector<Contest*> check_on_other_shapes(const std::vector<Contest*>& contests, Referee& referee,
                                            Builder& builder, const Device& device) {
  struct Exam {
    Contest* contest;
    Candidate winner;
    std::vector<Case> cases;
    int builds_left = 0;
  };
  std::list<Exam> exams;
  for (Contest* contest : contests) {
    for (const Candidate& winner : contest->champions()) {
      if (contest->is_examined(winner)) continue;
      const Family& family = contest->family_of(winner);
      Exam& exam = exams.emplace_back(
          Exam{contest, winner, awkward_cases(contest->case_of(winner), family, device)});
      for (const Case& awkward : exam.cases) {
        if (builder.has_built(awkward, family)) continue;
        ++exam.builds_left;
        // A build that fails will fail again in the check, which records it.
        builder.build(awkward, family, [&exam](const Report&, double) { --exam.builds_left; });
      }
    }
  }
  std::vector<Contest*> failed;
  for (const Exam& exam : exams) {
    while (exam.builds_left > 0 && builder.outstanding() > 0) builder.collect(1);
    if (!referee.check_generality(*exam.contest, exam.winner, exam.cases) &&
        std::ranges::count(failed, exam.contest) == 0)
      failed.push_back(exam.contest);
  }
  return failed;
}

}  // namespace

double finals_seconds(const std::list<Contest>& contests, const Builder& builder) {
  constexpr double awkward_builds = 1.7;
  double total = 0;
  double builds = 0;
  for (const Contest& contest : contests) {
    if (!contest.best_us() || contest.is_settled()) continue;
    // Checks cost a few calls, and a few passes over C on the host.
    const Problem& problem = contest.entry().problem;
    total += (planned_rounds + 2) * round_seconds(contest) + 0.1 +
             2e-8 * tensor(problem, Role::c).elements();
    builds += awkward_builds;
  }
  return total + (std::ceil(builds / builder.jobs()) + 1) * builder.typical_seconds();
}

void hold_finals(std::list<Contest>& contests, Referee& referee, Builder& builder,
                 const Device& device, double deadline) {
  std::vector<Contest*> open;
  for (Contest& contest : contests) {
    if (!contest.is_settled()) open.push_back(&contest);
  }
  while (!open.empty()) {
    double seconds_a_round = 0;
    for (const Contest* contest : open) seconds_a_round += round_seconds(*contest);
    const double affordable = (deadline - now()) / 3 / seconds_a_round;
    const int rounds = static_cast<int>(std::clamp(affordable, 2.0, 7.0)) | 1;
    for (Contest* contest : open) {
      // When every finalist fails its checks, the next ones get their turn.
      while (contest->best_us()) {
        referee.hold_race(*contest, finalists(*contest), rounds);
        if (!contest->winners().empty()) break;
      }
      contest->settle();
    }
    open = check_on_other_shapes(open, referee, builder, device);
  }
}

}  // namespace clsweep
