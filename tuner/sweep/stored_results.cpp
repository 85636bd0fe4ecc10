#include "tuner/sweep/stored_results.hpp"

#include "db/findings.hpp"
#include "db/ranking.hpp"
#include "db/verdicts.hpp"

namespace clsweep {
namespace {

// Enough for the model. Older trials are looked up one by one, so memory does not grow with them.
constexpr std::int64_t trials_loaded = 300;
constexpr std::int64_t failures_retried = 10'000;
constexpr int starting_points_tried = 5;

bool is_current(const ProblemSweep& problem, const Candidate& candidate, const Subject& subject) {
  return problem.search.family_of(candidate).hash() == subject.family_hash &&
         problem.search.case_of(candidate).config == subject.config;
}

bool deserves_retry(const Trial& trial, bool is_default, const SweepOptions& options) {
  if (freezes_its_machine(trial)) return false;
  if (options.retry_failed && (is_failure(trial.outcome) || trial.outcome == Outcome::skipped))
    return true;
  // A hang costs seconds each time, so the search stops proposing one that two sweeps have met.
  const bool hangs = trial.outcome == Outcome::timeout && trial.attempts > 1 && !is_default;
  return reach_of(trial) == Reach::attempt && !hangs;
}

void load_trials(ProblemSweep& problem, const SweepContext& context) {
  const std::string text = to_string(problem.entry.problem);
  const SweepOptions& options = context.options;
  auto trials = context.store.best_trials(problem.target, text, trials_loaded);
  std::ranges::move(
      context.store.unsuccessful_trials(problem.target, text,
                                        options.retry_failed ? failures_retried : trials_loaded),
      std::back_inserter(trials));
  for (const Trial& trial : trials) {
    const auto candidate = problem.search.candidate_for(trial.subject.family, trial.subject.config);
    if (!candidate) continue;
    if (!is_current(problem, *candidate, trial.subject)) {
      // It holds against today's kernel until a trial clears it.
      if (reach_of(trial) == Reach::config && problem.search.family_of(*candidate).built_in())
        problem.search.proposals().suggest(*candidate);
    } else if (deserves_retry(trial, candidate == problem.search.default_candidate(), options)) {
      if (options.retry_failed || trial.outcome == Outcome::started)
        problem.search.proposals().suggest(*candidate);
    } else if (trial.outcome == Outcome::started) {
      context.store.record(frozen_trial(trial.subject));
    } else if (trial.outcome != Outcome::ok ||
               failures_against(problem, *candidate, context).empty()) {
      problem.learn(*candidate, trial);
    }
  }
}

void load_winners(ProblemSweep& problem, const SweepContext& context) {
  const Problem& shape = problem.entry.problem;
  for (const auto& family : context.families)
    context.store.reinstate_former(
        {problem.target, to_string(shape), family->name(), family->hash()}, kind_of(shape));
  for (const Winner& winner :
       context.store.winners({problem.target, to_string(problem.entry.problem)})) {
    const auto candidate =
        problem.search.candidate_for(winner.subject.family, winner.subject.config);
    if (!candidate) continue;
    if (!is_current(problem, *candidate, winner.subject)) {
      problem.search.proposals().suggest(*candidate);
    } else if (failures_against(problem, *candidate, context).empty()) {
      problem.standings.records().emplace(*candidate, winner);
      problem.learn(*candidate, {.outcome = Outcome::ok, .timing = winner.timing, .checked = true});
    }
  }
}

void suggest_starting_points(ProblemSweep& problem, const SweepContext& context) {
  std::set<std::pair<std::string, Config>> taken;
  for (const Subject& subject :
       starting_points(context.store, context.device, problem.entry.problem)) {
    if (taken.size() == starting_points_tried) break;
    if (problem.search.suggest(subject.family, subject.config, false))
      taken.emplace(subject.family, subject.config);
  }
}

}  // namespace

void resume(ProblemSweep& problem, const SweepContext& context) {
  // The winners of older kernels are serving now, so they are measured first.
  load_winners(problem, context);
  if (const auto& candidate = problem.search.default_candidate())
    problem.search.proposals().suggest(*candidate);
  load_trials(problem, context);
  // A winner's own time is that of a race, and so better than its trial's.
  for (const auto& [candidate, winner] : problem.standings.records())
    problem.standings.set_time(candidate, winner.timing.time_us, true);
  suggest_starting_points(problem, context);
  problem.search.suggest_favourites(context.options.evaluations);
}

std::vector<Trial> failures_against(const ProblemSweep& problem, const Candidate& candidate,
                                    const SweepContext& context) {
  return verdicts_against(context.store, problem.search.offer_of(candidate), context.device,
                          problem.entry.problem, problem.search.case_of(candidate).config);
}

bool needs_trial(ProblemSweep& problem, const Candidate& candidate, const SweepContext& context) {
  const Subject subject = problem.subject_of(candidate);
  const auto failures = failures_against(problem, candidate, context);
  for (const Trial& failure : failures) {
    if (!freezes_its_machine(failure) &&
        (context.options.retry_failed || failure.subject.family_hash != subject.family_hash))
      continue;
    problem.learn(candidate, {.outcome = failure.outcome});
    return false;
  }
  const auto trial = context.store.find_trial(subject);
  if (!failures.empty() || !trial ||
      deserves_retry(*trial, candidate == problem.search.default_candidate(), context.options))
    return true;
  problem.learn(candidate, *trial);
  return false;
}

TrialInProgress::TrialInProgress(Subject subject, const SweepContext& context)
    : store_(context.store), subject_(std::move(subject)) {
  // A GPU kernel can freeze the whole machine, and then only what is on the disk remains.
  store_.flush_each_commit(context.device.type != DeviceType::cpu);
  store_.transaction(sqlite::Access::write, [&] {
    before_ = store_.find_trial(subject_);
    // A verdict must outlast a tuner that is killed while trying it again.
    marked_ =
        !before_ || reach_of(*before_) == Reach::attempt || before_->outcome == Outcome::skipped;
    if (marked_) store_.save(started_trial(subject_, before_));
  });
  store_.flush_each_commit(false);
}

TrialInProgress::~TrialInProgress() {
  if (!marked_) return;
  try {
    store_.transaction(sqlite::Access::write, [&] {
      const auto row = store_.find_trial(subject_);
      if (!row || row->outcome != Outcome::started) return;  // Another sweep has finished it.
      before_ ? store_.save(*before_) : store_.forget_trial(subject_);
    });
  } catch (const std::exception&) {
    return;  // The mark stays, as if the tuner had been killed.
  }
}

void TrialInProgress::finish(Trial trial, bool clears) {
  if (before_ && before_->outcome == Outcome::timeout && trial.outcome == Outcome::timeout)
    trial.attempts = before_->attempts + 1;
  clears ? store_.save(trial) : store_.record(trial);
  marked_ = false;
}

void store_raced_time(const ProblemSweep& problem, const Candidate& candidate, const Timing& timing,
                      Store& store) {
  store.transaction(sqlite::Access::write, [&] {
    auto trial = store.find_trial(problem.subject_of(candidate));
    if (!trial || trial->outcome != Outcome::ok) return;
    // Its date stays, since that gives the order of the trials.
    trial->timing = timing;
    store.save(*trial);
  });
}

void crown(ProblemSweep& problem, const std::map<Candidate, Timing>& winners, Store& store) {
  auto& records = problem.standings.records();
  std::map<Candidate, Winner> crowned;
  for (const auto& [candidate, timing] : winners) {
    const bool general = records.contains(candidate) && records.at(candidate).general;
    crowned[candidate] = {problem.subject_of(candidate), kind_of(problem.entry.problem), timing,
                          general, here_and_now()};
  }
  store.transaction(sqlite::Access::write, [&] {
    for (const auto& [candidate, winner] : records) {
      if (!crowned.contains(candidate)) store.keep_as_former(winner);
      store.forget_winner(winner.subject);
    }
    for (const auto& entry : crowned) store.save(entry.second);
  });
  records = std::move(crowned);
}

void mark_general(ProblemSweep& problem, const Candidate& winner, Store& store) {
  Winner& record = problem.standings.records().at(winner);
  record.general = true;
  store.save(record);
}

void depose(ProblemSweep& problem, const Candidate& failed, const SweepContext& context) {
  if (problem.standings.records().erase(failed) == 0) return;
  const Subject subject = problem.subject_of(failed);
  context.store.reinstate_former(subject, kind_of(problem.entry.problem));
  for (const Winner& winner : context.store.winners({subject.target, subject.problem})) {
    const auto former = problem.search.candidate_for(winner.subject.family, winner.subject.config);
    if (former && former->space == failed.space && *former != failed &&
        is_current(problem, *former, winner.subject))
      problem.standings.records().emplace(*former, winner);
  }
}

}  // namespace clsweep
