#include "tuner/sweep/sweep.hpp"

#include <fmt/core.h>

#include <numeric>

#include "db/range_ranking.hpp"
#include "db/ranking.hpp"
#include "tuner/ranges/range_sweep.hpp"
#include "tuner/sweep/agenda.hpp"
#include "tuner/sweep/calibration.hpp"
#include "tuner/sweep/schedule.hpp"
#include "tuner/sweep/worker_evaluator.hpp"

namespace clsweep {
namespace {

// A problem under way takes over 100 KB, so a longer workload is tuned in parts.
constexpr std::size_t problems_at_once = 256;
constexpr double least_seconds_a_problem = 1;
constexpr std::size_t ranges_at_once = 16;
// Of the time that a range gets. The rest goes to its landmarks.
constexpr double share_for_steps = 0.4;

// Positions in the workload. If it needs parts: the untuned first, and of those the costliest.
std::vector<std::size_t> order_of(const Workload& workload, const SweepContext& context) {
  std::vector<std::size_t> order(workload.size());
  std::iota(order.begin(), order.end(), 0);
  if (workload.size() <= problems_at_once) return order;
  const auto tuned = problems_with_winners(context.store, context.device.target);
  std::vector<std::pair<bool, double>> keys;
  keys.reserve(workload.size());
  for (const auto& [problem, count, name, least] : workload) {
    keys.emplace_back(!tuned.empty() && std::ranges::binary_search(tuned, to_string(problem)),
                      -flops(problem) * static_cast<double>(count));
  }
  std::ranges::sort(order, {}, [&](std::size_t i) { return std::pair(keys[i], i); });
  return order;
}

class Totals {
 public:
  void add(const ProblemSweep& problem) {
    evaluated_ += problem.tally.evaluated;
    failed_ += problem.tally.failed;
    const auto& usual = problem.search.default_candidate();
    const auto time = usual ? problem.standings.time_of(*usual) : std::nullopt;
    if (!time) return;
    const Gain gain = problem.latest_gain.value_or(Gain());
    const double weighted = *time * static_cast<double>(problem.entry.count);
    default_us_ += weighted;
    tuned_us_ += weighted / (gain.is_within_noise() ? 1 : gain.speed_up);
  }

  [[nodiscard]] SweepProgress progress(double seconds) const {
    return {seconds, evaluated_, failed_, tuned_us_ > 0 ? default_us_ / tuned_us_ : 1};
  }

 private:
  std::int64_t evaluated_ = 0;
  std::int64_t failed_ = 0;
  double default_us_ = 0;
  double tuned_us_ = 0;
};

class Sweep {
 public:
  Sweep(const SweepContext& context, const Workload& workload, const Agenda& agenda)
      : context_(context), agenda_(agenda), faults_(context) {
    summary_.problems.reserve(workload.size());
    for (const WorkloadEntry& entry : workload)
      summary_.problems.push_back({.entry = entry, .looked_up = false});
  }

  SweepSummary run() && {
    const double share_of_ranges = static_cast<double>(context_.landmarks.size()) /
                                   std::max(static_cast<double>(agenda_.problems.size()), 1.0);
    const double until = context_.budget.end() * (1 - share_for_steps * share_of_ranges);
    const std::vector<std::size_t> order = order_of(agenda_.problems, context_);
    in_parts(std::span(order), problems_at_once, until, &Sweep::search);
    in_parts(std::span(agenda_.ranges), ranges_at_once, context_.budget.end(), &Sweep::find_steps);
    if (context_.options.interrupted())
      summary_.failure = "interrupted; what was found so far is kept";
    faults_.warn();
    if (not_lent_ > 0) {
      context_.options.on_warning(
          fmt::format("{} of the winners could not be checked on other shapes, and so will serve "
                      "only their own. Run it again or raise --budget",
                      not_lent_));
    }
    look_up_all();
    return std::move(summary_);
  }

 private:
  [[nodiscard]] bool is_over() const {
    return context_.budget.is_spent() || context_.options.interrupted() || ended_early_;
  }

  void in_parts(auto left, std::size_t at_once, double until, auto work) {
    const Budget& budget = context_.budget;
    for (bool first = true; !left.empty() && !is_over() && (first || budget.spent() < until);
         first = false) {
      const auto part = left.first(std::min(left.size(), at_once));
      const double each = (until - budget.spent()) / static_cast<double>(left.size());
      const double seconds =
          std::max(each, least_seconds_a_problem) * static_cast<double>(part.size());
      (this->*work)(part, std::min(until, budget.spent() + seconds));
      left = left.subspan(part.size());
    }
  }

  void until_it_must_end(const std::function<void()>& work) {
    try {
      work();
    } catch (const Stopped&) {
      ended_early_ = true;  // The budget is spent, and all that was found is stored.
    } catch (const DeviceUnstable& error) {
      end_with(error);
    } catch (const DeviceBusy& error) {
      end_with(error);
    }
  }

  void search(std::span<const std::size_t> part, double until) {
    std::vector<WorkloadEntry> entries;
    for (const std::size_t i : part) entries.push_back(agenda_.problems[i]);
    Schedule schedule(context_, faults_, std::move(entries), until,
                      [&] { report_progress(schedule); });
    until_it_must_end([&] { schedule.run(); });
    for (const ProblemSweep& problem : schedule.problems()) take(problem);
    context_.options.on_progress(finished_.progress(context_.budget.spent()));
  }

  // The ranges take turns, a race at a time.
  void find_steps(std::span<const WorkloadEntry> part, double until) {
    std::list<RangeSweep> ranges;
    std::deque<RangeSweep*> turns;
    for (const WorkloadEntry& entry : part)
      turns.push_back(&ranges.emplace_back(entry.range(), context_, faults_));
    until_it_must_end([&] {
      for (; !turns.empty() && !is_over() && context_.budget.spent() < until; turns.pop_front()) {
        try {
          if (turns.front()->hold_next_race()) turns.push_back(turns.front());
        } catch (const WorkerTrouble& error) {
          context_.options.on_warning(fmt::format("a range cannot be tuned: {}", error.what()));
        }
        context_.options.on_progress(finished_.progress(context_.budget.spent()));
      }
    });
    context_.evaluator.cancel_builds();
    for (auto entry = part.begin(); const RangeSweep& range : ranges) {
      range.store();
      TunedProblem& tuned = tallies_[entry++->range()];
      tuned.evaluated = range.timed();
      tuned.failed = range.failed();
    }
  }

  void end_with(const std::exception& error) {
    ended_early_ = true;
    summary_.failure = error.what();
  }

  void report_progress(const Schedule& schedule) {
    constexpr double seconds_between_reports = 0.05;
    const double spent = context_.budget.spent();
    if (spent < next_report_) return;
    next_report_ = spent + seconds_between_reports;
    Totals totals = finished_;
    for (const ProblemSweep& problem : schedule.problems()) totals.add(problem);
    context_.options.on_progress(totals.progress(spent));
  }

  void take(const ProblemSweep& problem) {
    TunedProblem& tuned = tallies_[Range::of(problem.entry.problem)];
    finished_.add(problem);
    tuned.evaluated = problem.tally.evaluated;
    tuned.failed = problem.tally.failed;
    tuned.checking_seconds = problem.tally.checking_seconds;
    for (const Candidate& winner : problem.champions()) {
      if (problem.search.family_of(winner).built_in() &&
          winner != problem.search.default_candidate() &&
          !problem.standings.records().at(winner).general)
        ++not_lent_;
    }
    for (const auto& [candidate, gain] : problem.gains) {
      const Case raced = problem.search.case_of(candidate);
      tuned.gains.emplace(std::pair(raced.family, raced.config), gain);
    }
  }

  // A range's tally takes in those of its landmarks.
  void look_up(TunedProblem& tuned) {
    const Range range = tuned.entry.range();
    if (const auto found = tallies_.find(range); found != tallies_.end()) {
      found->second.entry = std::move(tuned.entry);
      tuned = found->second;
    }
    for (const Sizes& sizes :
         range.is_single() ? std::vector<Sizes>() : landmarks_of(range.box())) {
      const auto landmark = tallies_.find(Range::of(range.at(sizes)));
      if (landmark == tallies_.end()) continue;
      tuned.evaluated += landmark->second.evaluated;
      tuned.failed += landmark->second.failed;
      tuned.checking_seconds += landmark->second.checking_seconds;
    }
    tuned.looked_up = true;
    try {
      tuned.result = rank(context_.store, context_.families, context_.device, range);
    } catch (const Declined& reason) {
      if (summary_.failure.empty()) summary_.failure = reason.what();
    }
  }

  // Those that the sweep reached, and then others for a moment.
  void look_up_all() {
    std::set<Range> given;
    for (TunedProblem& tuned : summary_.problems) {
      if (tuned.entry.least) given.insert(tuned.entry.range());
      if (tallies_.contains(tuned.entry.range())) look_up(tuned);
    }
    for (const WorkloadEntry& entry : agenda_.ranges) {
      if (tallies_.contains(entry.range()) && !given.contains(entry.range()))
        look_up(summary_.folded.emplace_back(TunedProblem{entry}));
    }
    const double until = context_.budget.spent() + (context_.options.interrupted() ? 0.2 : 1);
    for (TunedProblem& tuned : summary_.problems) {
      if (context_.budget.spent() > until) return;
      if (!tuned.looked_up) look_up(tuned);
    }
  }

  const SweepContext& context_;
  const Agenda& agenda_;
  FaultTally faults_;
  SweepSummary summary_;
  std::map<Range, TunedProblem> tallies_;  // of the problems and ranges that it has reached
  Totals finished_;
  double next_report_ = 0;
  std::int64_t not_lent_ = 0;
  bool ended_early_ = false;
};

}  // namespace

std::optional<Gain> TunedProblem::gain_of(const Choice& choice) const {
  const auto found = gains.find({choice.family, choice.config});
  return found == gains.end() || !choice.timing ? std::nullopt : std::optional(found->second);
}

SweepSummary sweep(const Device& device, Evaluator& evaluator, Budget& budget,
                   const Workload& workload, const Families& families, Store& store,
                   const SweepOptions& options) {
  store.merge(device);
  const Device measured = calibrated(store, device);
  const Agenda agenda = agenda_for(workload, device, options);
  const SweepContext context{measured,  families, options,         store,
                             evaluator, budget,   agenda.landmarks};
  return Sweep(context, workload, agenda).run();
}

SweepSummary sweep(const LocalDevice& local, const Workload& workload, const Families& families,
                   Store& store, const SweepOptions& options) {
  constexpr std::int64_t gibibyte = 1 << 30;
  WorkClock clock;
  Budget budget(clock, options);
  const int jobs = options.jobs.value_or(default_jobs(local.device));
  WorkerEvaluator evaluator(local,
                            {.build_seconds = std::clamp(options.budget_seconds / 3, 5.0, 40.0),
                             .launch_seconds = std::clamp(options.budget_seconds / 4, 3.0, 10.0),
                             .memory_bytes = options.memory_bytes.value_or(std::clamp(
                                 os::physical_memory() / (jobs + 2), gibibyte, 4 * gibibyte)),
                             .should_stop = [&] { return budget.is_spent(); },
                             .clock = &clock},
                            jobs);
  // The probes take a second or two, which a short sweep cannot spare.
  constexpr double seconds_worth_probing = 20;
  if (options.is_open_ended() && options.budget_seconds >= seconds_worth_probing)
    calibrate(store, local.device, evaluator);
  return sweep(local.device, evaluator, budget, workload, families, store, options);
}

}  // namespace clsweep
