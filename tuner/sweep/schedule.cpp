#include "tuner/sweep/schedule.hpp"

#include <fmt/core.h>

#include "tuner/sweep/allocation.hpp"
#include "tuner/sweep/stored_results.hpp"

namespace clsweep {

Schedule::Schedule(const SweepContext& context, FaultTally& faults,
                   std::vector<WorkloadEntry> entries, double until,
                   std::function<void()> on_progress)
    : context_(context),
      evaluator_(context.evaluator),
      faults_(faults),
      entries_(std::move(entries)),
      start_(context.budget.spent()),
      until_(until),
      last_gain_(start_),
      on_progress_(std::move(on_progress)),
      trials_(context, faults),
      races_(context, trials_),
      finals_(context, trials_, races_) {}

void Schedule::run() {
  constexpr double min_round_share = 0.04;
  // The time kept for the finals is a generous guess. What they leave goes to the search again.
  do {
    search();
    if (context_.options.interrupted()) {
      for (ProblemSweep& problem : problems_) challenge(problem, true);
      return;
    }
    finals_.hold(problems_, until_);
  } while (has_work() && !search_is_over(min_round_share * (until_ - start_)));
  finals_.time_gains(problems_, until_);
}

// A larger budget buys more patience.
void Schedule::stop_if_stalled() {
  constexpr double share_without_gain = 0.3;
  constexpr std::int64_t trials_without_gain = 40;
  const SweepOptions& options = context_.options;
  if (stalled_ || options.strategy != StrategyKind::model || !options.is_open_ended() ||
      problems_.size() < entries_.size())
    return;
  const double spent = context_.budget.spent();
  const double patience = std::max(share_without_gain * (until_ - start_), last_gain_ - start_);
  const auto may_gain = [&](const ProblemSweep& problem) {
    return wants_more(problem) &&
           (problem.tally.since_gain < trials_without_gain || !problem.standings.best_us());
  };
  if (spent - last_gain_ < patience || std::ranges::any_of(problems_, may_gain) ||
      search_is_over(share_without_gain / 3 * (until_ - start_)))
    return;
  stalled_ = true;
  options.on_warning(fmt::format(
      "the search ends early, at {:.0f} s: nothing has gained since {:.0f} s", spent, last_gain_));
}

bool Schedule::wants_more(const ProblemSweep& problem) const {
  const Tally& tally = problem.tally;
  return !problem.exhausted &&
         tally.evaluated + tally.passed_over + tally.pending < context_.options.evaluations;
}

bool Schedule::has_work() const {
  return evaluator_.builds_under_way() > 0 || !ready_.empty() ||
         problems_.size() < entries_.size() ||
         std::ranges::any_of(problems_, [&](const auto& problem) { return wants_more(problem); });
}

bool Schedule::search_is_over(double margin) const {
  constexpr double max_finals_share = 0.45;
  if (stalled_ || context_.budget.is_spent() || context_.options.interrupted()) return true;
  const double left = until_ - context_.budget.spent() - margin;
  if (left > max_finals_share * (until_ - start_)) return false;
  const bool has_a_result = std::ranges::any_of(
      problems_, [](const auto& problem) { return !problem.standings.records().empty(); });
  return has_a_result && left < finals_.seconds_needed(problems_);
}

void Schedule::search() {
  while (has_work() && !search_is_over()) {
    if (context_.device.shares_host()) {
      build_then_measure();
    } else {
      measure_while_building();
    }
  }
  evaluator_.cancel_builds();
}

// Builds would disturb this device's timings, so the two take turns.
void Schedule::build_then_measure() {
  constexpr double share_without_builds = 0.7;
  const Budget& budget = context_.budget;
  const double start = budget.spent();
  fill_builders(evaluator_.jobs());
  while (evaluator_.builds_under_way() > 0 && !search_is_over()) collect(0.05);
  const double allowance = (budget.spent() - start) * share_without_builds;
  while (!ready_.empty() && !search_is_over()) measure_next();
  const double until = budget.spent() + allowance;
  for (int misses = 0; budget.spent() < until && misses < 3 && evaluator_.builds_under_way() == 0 &&
                       !search_is_over();) {
    if (!propose_next(false)) ++misses;
    if (!ready_.empty()) measure_next();
  }
}

void Schedule::measure_while_building() {
  fill_builders(evaluator_.jobs() + 2);
  collect(0);
  if (ready_.empty() && evaluator_.builds_under_way() <= 2 * evaluator_.jobs()) propose_next(false);
  if (ready_.empty()) {
    collect(0.01);
  } else {
    measure_next();
  }
}

void Schedule::fill_builders(int capacity) {
  // Bounded, since proposals may be known already or need no build.
  for (int i = 0;
       i < 2 * capacity && evaluator_.builds_under_way() + std::ssize(ready_) / 2 < capacity; ++i)
    propose_next(true);
}

void Schedule::collect(double seconds) {
  evaluator_.collect_builds(seconds);
  on_progress_();
}

// Each problem gets a first proposal before any gets a second.
ProblemSweep* Schedule::most_deserving_problem() {
  if (problems_.size() < entries_.size()) {
    ProblemSweep& fresh = problems_.emplace_back(entries_[problems_.size()], context_);
    resume(fresh, context_);
    return &fresh;
  }
  std::vector<ProblemSweep*> open;
  std::vector<Claim> claims;
  const double seconds_a_proposal = evaluator_.typical_build_seconds() / evaluator_.jobs();
  for (ProblemSweep& problem : problems_) {
    if (!wants_more(problem)) continue;
    const Tally& tally = problem.tally;
    open.push_back(&problem);
    claims.push_back(
        {problem.standings.best_checked_us().value_or(0) * static_cast<double>(problem.entry.count),
         static_cast<double>(tally.since_gain),
         tally.seconds + static_cast<double>(tally.pending) * seconds_a_proposal});
  }
  return open.empty() ? nullptr : open[most_deserving(claims)];
}

// What has led on another problem is a good guess here too, and costs nothing if its programs are
// built. Every other proposal without a build is left to the model, to settle launch parameters.
std::optional<Candidate> Schedule::borrowed_by(ProblemSweep& problem) {
  constexpr int looks = 8;
  Borrower& borrower = borrowers_[&problem];
  if (context_.options.strategy != StrategyKind::model || ++borrower.turns % 2 == 0)
    return std::nullopt;
  for (; borrower.known < leaders_.size(); ++borrower.known)
    borrower.unseen.push_back(borrower.known);
  ProblemSearch& search = problem.search;
  for (int look = 0; look < looks && !borrower.unseen.empty(); ++look) {
    const auto candidate = search.adopted(leaders_[borrower.unseen.back()], problem.standings);
    borrower.unseen.pop_back();
    try {
      if (candidate &&
          evaluator_.has_built(search.case_of(*candidate), search.family_of(*candidate)))
        return search.proposals().hand_out(*candidate);
    } catch (const Declined&) {
      continue;
    }
  }
  return std::nullopt;
}

std::optional<Candidate> Schedule::proposal_for(ProblemSweep& problem, bool may_build) {
  Search& proposals = problem.search.proposals();
  // A problem starts with what is suggested for it, whatever that costs.
  const bool is_new = problem.tally.evaluated + problem.tally.pending == 0;
  if (may_build || is_new) {
    auto candidate = proposals.propose();
    problem.exhausted = !candidate;
    return candidate;
  }
  const auto borrowed = borrowed_by(problem);
  return borrowed ? borrowed : proposals.propose_without_build();
}

bool Schedule::propose_next(bool may_build) {
  ProblemSweep* problem = most_deserving_problem();
  if (problem == nullptr) return false;
  const double start = context_.budget.spent();
  const auto candidate = proposal_for(*problem, may_build);
  const bool is_open = candidate && needs_trial(*problem, *candidate, context_);
  problem->tally.seconds += context_.budget.spent() - start;
  if (!is_open) return false;
  ++problem->tally.pending;
  const Proposal proposal{problem, *candidate};
  const Case subject = problem->search.case_of(*candidate);
  const Family& family = problem->search.family_of(*candidate);
  try {
    if (const auto pressure = evaluator_.pressure_of(subject, family)) {
      take_build(proposal, Report{.pressure = *pressure}, 0);
    } else {
      evaluator_.build(subject, family, [this, proposal](const auto& report, double seconds) {
        take_build(proposal, report, seconds);
      });
    }
  } catch (const Declined& reason) {
    take_build(proposal, Report{Outcome::skipped, reason.what()}, 0);
  }
  return true;
}

void Schedule::take_build(const Proposal& proposal, const std::optional<Report>& report,
                          double seconds) {
  ProblemSweep& problem = *proposal.problem;
  problem.tally.seconds += seconds / evaluator_.jobs();
  if (!report) {
    --problem.tally.pending;
    problem.search.proposals().withdraw(proposal.candidate);
    problem.exhausted = false;
  } else if (report->ok()) {
    ready_.push_back({&problem, proposal.candidate, report->pressure});
  } else {
    trials_.record_failed_build(problem, proposal.candidate, *report);
    drop_if_hopeless(problem.search.family_of(proposal.candidate));
  }
}

// A config that spills gets no trial, and so no record: a later sweep judges it afresh.
bool Schedule::passes_over(const Proposal& proposal) {
  ProblemSweep& problem = *proposal.problem;
  Search& search = problem.search.proposals();
  const Family& family = problem.search.family_of(proposal.candidate);
  if (context_.options.strategy != StrategyKind::model ||
      search.was_suggested(proposal.candidate) || !spills_.is_hopeless(family, proposal.pressure) ||
      spills_.gets_a_chance(family))
    return false;
  search.observe(proposal.candidate, std::nullopt);
  --problem.tally.pending;
  ++problem.tally.passed_over;
  return true;
}

void Schedule::measure_next() {
  const Proposal next = std::move(ready_.front());
  ready_.pop_front();
  ProblemSweep& problem = *next.problem;
  const Family& family = problem.search.family_of(next.candidate);
  if (faults_.has_given_up_on(family)) {
    --problem.tally.pending;
    problem.search.close(family);
    return;
  }
  if (passes_over(next)) return;
  const double start = context_.budget.spent();
  try {
    races_.watch_for_drift(problem, next.candidate);
    if (const auto time = trials_.try_out(problem, next.candidate, races_.slowdown()))
      spills_.note(family, problem.entry.problem, next.pressure, *time / races_.slowdown());
    follow_up(problem, next.candidate);
  } catch (const WorkerTrouble& error) {
    context_.options.on_warning(
        fmt::format("{} cannot be tuned: {}", to_string(problem.entry.problem), error.what()));
    problem.exhausted = true;
    std::erase_if(ready_, [&](const Proposal& other) { return other.problem == &problem; });
  }
  // A first trial mostly makes the problem's buffers, which says nothing of what the next will
  // cost.
  problem.tally.seconds += problem.tally.evaluated > 1 ? context_.budget.spent() - start : 0.01;
  drop_if_hopeless(family);
  on_progress_();
}

void Schedule::follow_up(ProblemSweep& problem, const Candidate& tried) {
  if (problem.tally.since_gain == 0) last_gain_ = context_.budget.spent();
  stop_if_stalled();
  if (entries_.size() > 1 && problem.tally.since_gain == 0)
    leaders_.push_back(problem.search.case_of(tried));
  problem.search.suggest_fixed_twin(tried, problem.standings, problem.tally.evaluated);
  challenge(problem, false);
  races_.time_leader(problem);
}

void Schedule::drop_if_hopeless(const Family& family) {
  if (!faults_.has_given_up_on(family)) return;
  for (ProblemSweep& problem : problems_) problem.search.close(family);
}

// A new winner is likely to suit similar problems too, and its programs are already built.
void Schedule::challenge(ProblemSweep& problem, bool last_chance) {
  constexpr double similar = 4;
  if (!races_.should_challenge(problem, last_chance)) return;
  races_.hold(problem, problem.standings.fastest(1), 3);
  const auto winners = problem.standings.winners();
  if (winners.empty() || winners.front() == problem.search.default_candidate()) return;
  const Case winner = problem.search.case_of(winners.front());
  for (ProblemSweep& other : problems_) {
    if (distance(winner.problem, other.entry.problem).value_or(similar) < similar)
      other.search.suggest(winner.family, winner.config, other.tally.evaluated > 0);
  }
}

}  // namespace clsweep
