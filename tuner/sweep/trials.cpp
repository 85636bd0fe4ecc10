#include "tuner/sweep/trials.hpp"

#include "checking/awkward_cases.hpp"
#include "db/findings.hpp"
#include "db/winner_index.hpp"
#include "tuner/sweep/stored_results.hpp"
#include "worker/allowances.hpp"

namespace clsweep {
namespace {

Trial trial_from(Subject subject, const Report& report, bool checked) {
  const bool timed = !is_failure(report.outcome) && report.timing.time_us > 0;
  return {.subject = std::move(subject),
          .outcome = report.outcome,
          .timing = timed ? std::optional(report.timing) : std::nullopt,
          .checked = checked,
          .message = report.message,
          .origin = here_and_now()};
}

}  // namespace

bool Trials::may_check_within(double seconds) const {
  // The rest of the tenth of the budget that checking may take is kept for the finalists.
  constexpr double checking_share = 0.07;
  return checking_seconds_ < checking_share * seconds;
}

Report Trials::checked(ProblemSweep& problem, const std::function<Report()>& check) {
  const double before = context_.evaluator.busy_seconds();
  Report report = check();
  const double seconds = context_.evaluator.busy_seconds() - before;
  checking_seconds_ += seconds;
  problem.tally.checking_seconds += seconds;
  return report;
}

Report Trials::check_on(ProblemSweep& problem, const std::vector<Case>& cases) {
  for (const Case& awkward : cases) {
    const std::string name = to_string(awkward) + awkward.family + to_string(awkward.config);
    if (passed_cases_.contains(name)) continue;
    Report report = checked(problem, [&] { return check_thoroughly(context_.evaluator, awkward); });
    if (!report.ok()) return {report.outcome, failure_on(awkward, report.message)};
    passed_cases_.insert(name);
  }
  return {};
}

// All that a winner goes through, since the failure that is to be cleared may have been in any
// part.
Report Trials::check_in_full(ProblemSweep& problem, const Case& subject, const Family& family,
                             double expected_us) {
  const Report own =
      checked(problem, [&] { return check_thoroughly(context_.evaluator, subject, expected_us); });
  return own.ok() ? check_on(problem, awkward_cases(subject, family, context_.device)) : own;
}

Report Trials::attempt(const Case& subject, double best_us) const {
  const double max_launch =
      context_.options.max_launch_seconds.value_or(usual_max_launch_seconds(context_.device));
  return context_.evaluator.ask({.action = Action::attempt,
                                 .subject = subject,
                                 .best_us = best_us,
                                 .max_launch_us = max_launch * 1e6});
}

// Tries the candidate on another problem, where it failed before.
bool Trials::clears_elsewhere(ProblemSweep& problem, const Candidate& candidate,
                              const Trial& failure) try {
  const auto there = known_problem(failure.subject.problem);
  if (!there) return false;
  Subject subject = problem.subject_of(candidate);
  subject.problem = failure.subject.problem;
  const Case other = dense_case(*there, subject.family, subject.config);
  const Family& family = problem.search.family_of(candidate);
  TrialInProgress progress(subject, context_);
  Report report = attempt(other, 0);
  if (report.ok()) {
    if (Report verdict = check_in_full(problem, other, family, report.timing.time_us);
        !verdict.ok())
      report = std::move(verdict);
  }
  if (!report.ok() && !is_failure(report.outcome)) return false;
  const Trial trial = trial_from(subject, report, true);
  progress.finish(trial, report.ok());
  faults_.note(family, trial);
  return report.ok();
} catch (const WorkerTrouble&) {
  return false;
}

std::optional<double> Trials::try_out(ProblemSweep& problem, const Candidate& candidate,
                                      double slowdown) {
  const Subject subject = problem.subject_of(candidate);
  bool suspect = false;
  for (const Trial& failure : failures_against(problem, candidate, context_)) {
    if (failure.subject.problem == subject.problem) {
      suspect = true;
    } else if (!clears_elsewhere(problem, candidate, failure)) {
      problem.learn(candidate, {.outcome = failure.outcome});
      --problem.tally.pending;
      return std::nullopt;
    }
  }

  const Case own = problem.search.case_of(candidate);
  const double best_us = problem.standings.best_checked_us().value_or(0) * slowdown;
  TrialInProgress progress(subject, context_);
  Report report =
      attempt(own, suspect || candidate == problem.search.default_candidate() ? 0 : best_us);
  // One that may win can borrow checking time from later in the sweep.
  const double time_us = report.timing.time_us;
  const bool leads = best_us == 0 || time_us < best_us;
  const bool checks =
      report.ok() &&
      (suspect || may_check_within(leads ? context_.budget.total() : context_.budget.spent()));
  if (checks) {
    const Request request{.action = Action::check, .subject = own, .expected_us = time_us};
    Report verdict = suspect
                         ? check_in_full(problem, own, problem.search.family_of(candidate), time_us)
                         : checked(problem, [&] { return context_.evaluator.ask(request); });
    if (!verdict.ok()) report = std::move(verdict);
  }
  const Trial trial = trial_from(subject, report, checks);
  // Only a pass or a new failure may take the place of an old one.
  if (!suspect || report.ok() || is_failure(report.outcome))
    progress.finish(trial, suspect && report.ok());
  count(problem, candidate, trial, slowdown);
  return trial.timing ? std::optional(trial.timing->time_us) : std::nullopt;
}

void Trials::record_failed_build(ProblemSweep& problem, const Candidate& candidate,
                                 const Report& report) {
  Trial trial = trial_from(problem.subject_of(candidate), report, false);
  const auto before = context_.store.find_trial(trial.subject);
  if (before && before->outcome == Outcome::timeout && trial.outcome == Outcome::timeout)
    trial.attempts += before->attempts;
  if (is_failure(trial.outcome) || !before || reach_of(*before) < Reach::program)
    context_.store.record(trial);
  count(problem, candidate, trial, 1);
}

void Trials::count(ProblemSweep& problem, const Candidate& candidate, const Trial& trial,
                   double slowdown) {
  const auto before = problem.standings.best_us();
  problem.learn(candidate, trial, slowdown);
  Tally& tally = problem.tally;
  --tally.pending;
  ++tally.evaluated;
  tally.failed += is_failure(trial.outcome) ? 1 : 0;
  const auto time = problem.standings.time_of(candidate);
  tally.since_gain = time && (!before || *time < 0.99 * *before) ? 0 : tally.since_gain + 1;
  faults_.note(problem.search.family_of(candidate), trial);
}

void Trials::record_failure(ProblemSweep& problem, const Candidate& candidate,
                            const Report& report) {
  const Trial trial = trial_from(problem.subject_of(candidate), report, true);
  if (is_failure(trial.outcome)) context_.store.record(trial);
  problem.learn(candidate, trial);
  if (reach_of(trial) >= Reach::program) depose(problem, candidate, context_);
  ++problem.tally.failed;
  faults_.note(problem.search.family_of(candidate), trial);
}

bool Trials::proves_right(ProblemSweep& problem, const Candidate& candidate) {
  // Another problem's sweep may have found it wrong meanwhile.
  if (!failures_against(problem, candidate, context_).empty()) {
    problem.learn(candidate, {.outcome = Outcome::wrong});
    depose(problem, candidate, context_);
    return false;
  }
  if (problem.proven.contains(candidate)) return true;
  const Report report = checked(problem, [&] {
    return check_thoroughly(context_.evaluator, problem.search.case_of(candidate),
                            problem.standings.time_of(candidate).value_or(0));
  });
  if (!report.ok()) {
    record_failure(problem, candidate, report);
    return false;
  }
  faults_.note(problem.search.family_of(candidate), trial_from({}, report, true));
  return problem.proven.insert(candidate).second;
}

bool Trials::examine(ProblemSweep& problem, const Candidate& winner,
                     const std::vector<Case>& cases) {
  const Report report = check_on(problem, cases);
  if (reach_of(trial_from({}, report, true)) == Reach::config) {
    record_failure(problem, winner, report);
    return false;
  }
  // After a lesser failure it is still right on its own problem, and serves only that.
  problem.examined.insert(winner);
  if (report.ok() && (!cases.empty() || problem.search.family_of(winner).built_in()))
    mark_general(problem, winner, context_.store);
  return true;
}

}  // namespace clsweep
