#include "tuner/sweep/sweep.hpp"

#include <fmt/core.h>

#include "db/ranking.hpp"
#include "os/clock.hpp"
#include "tuner/sweep/allocation.hpp"
#include "tuner/sweep/finals.hpp"

namespace clsweep {
namespace {

// After Ctrl-C, for storing a better config that has not yet been checked.
constexpr double interrupt_grace_seconds = 1;
constexpr double max_finals_share = 0.45;
constexpr double min_round_share = 0.04;

// Feeds the builders and the referee from the contests until the time is up.
class Sweep {
 public:
  Sweep(const LocalDevice& local, const Workload& workload, const Families& families, Store& store,
        const SweepOptions& options)
      : device_(local.device),
        options_(options),
        start_(now()),
        deadline_(start_ + options.budget_seconds * 0.98),
        jobs_(options.jobs.value_or(default_jobs(device_))),
        referee_(local, limits(), options),
        builder_(local, limits(), jobs_) {
    store.merge(device_);
    for (const WorkloadEntry& entry : workload) {
      if (must_stop()) break;
      contests_.emplace_back(entry, device_, families, store, options);
    }
  }

  // Returns why it ended early, if it did.
  std::string run() {
    std::string failure;
    try {
      // The time kept for the finals is a generous guess. What they leave goes to the search again.
      do {
        search();
        if (options_.interrupted()) {
          for (Contest& contest : contests_) challenge(contest, true);
        } else {
          hold_finals(contests_, referee_, builder_, device_, deadline_);
        }
      } while (has_work() && !search_is_over(min_round_share * options_.budget_seconds));
    } catch (const Stopped&) {
      failure.clear();  // The budget is spent, and all that was found is stored.
    } catch (const DeviceUnstable& error) {
      failure = error.what();
    }
    builder_.cancel();
    referee_.warn_of_failed_families();
    return options_.interrupted() ? "interrupted; what was found so far is kept" : failure;
  }

  [[nodiscard]] const std::list<Contest>& contests() const { return contests_; }

 private:
  using Entrant = std::pair<Contest*, Candidate>;

  struct Borrower {
    std::int64_t turns = 0;
    std::size_t known = 0;            // of the leaders
    std::vector<std::size_t> unseen;  // the latest last
  };

  [[nodiscard]] WorkerLimits limits() {
    constexpr std::int64_t gibibyte = 1 << 30;
    const double budget = options_.budget_seconds;
    return {.build_seconds = std::clamp(budget / 3, 5.0, 40.0),
            .launch_seconds = std::clamp(budget / 4, 3.0, 10.0),
            .memory_bytes = options_.memory_bytes.value_or(
                std::clamp(os::physical_memory() / (jobs_ + 2), gibibyte, 4 * gibibyte)),
            .should_stop = [this] { return must_stop(); }};
  }

  // Called from the builders' threads too.
  bool must_stop() {
    if (options_.interrupted())
      deadline_ = std::min(deadline_.load(), now() + interrupt_grace_seconds);
    return now() > deadline_;
  }

  [[nodiscard]] bool search_is_over(double margin = 0) {
    const double reserve = margin + std::min(finals_seconds(contests_, builder_),
                                             max_finals_share * options_.budget_seconds);
    const bool has_a_result = std::ranges::any_of(
        contests_, [](const Contest& contest) { return !contest.winners().empty(); });
    return must_stop() || options_.interrupted() || (has_a_result && now() > deadline_ - reserve);
  }

  [[nodiscard]] bool has_work() const {
    return builder_.outstanding() > 0 || !ready_.empty() ||
           std::ranges::any_of(contests_, &Contest::wants_more);
  }

  void search() {
    while (has_work() && !search_is_over()) {
      if (device_.shares_host()) {
        build_then_measure();
      } else {
        measure_while_building();
      }
    }
    builder_.cancel();
  }

  // Builds would disturb this device's timings, so the two take turns.
  void build_then_measure() {
    constexpr double share_without_builds = 0.7;
    const double start = now();
    fill_builders(jobs_);
    while (builder_.outstanding() > 0 && !search_is_over()) collect(0.05);
    const double allowance = (now() - start) * share_without_builds;
    while (!ready_.empty() && !search_is_over()) measure_next();
    const double until = now() + allowance;
    for (int misses = 0;
         now() < until && misses < 3 && builder_.outstanding() == 0 && !search_is_over();) {
      if (!enter_next(false)) ++misses;
      if (!ready_.empty()) measure_next();
    }
  }

  void measure_while_building() {
    fill_builders(jobs_ + 2);
    collect(0);
    if (ready_.empty() && builder_.outstanding() <= 2 * jobs_) enter_next(false);
    if (ready_.empty()) {
      collect(0.01);
    } else {
      measure_next();
    }
  }

  void fill_builders(int capacity) {
    // Bounded, since proposals may be known already or need no build.
    for (int i = 0; i < 2 * capacity && builder_.outstanding() + std::ssize(ready_) / 2 < capacity;
         ++i) {
      enter_next(true);
    }
  }

  void collect(double seconds) {
    builder_.collect(seconds);
    report_progress();
  }

  Contest* most_deserving_contest() {
    std::vector<Contest*> open;
    std::vector<Claim> claims;
    const double seconds_an_entrant = builder_.typical_seconds() / jobs_;
    for (Contest& contest : contests_) {
      if (!contest.wants_more()) continue;
      const auto& tally = contest.tally();
      open.push_back(&contest);
      claims.push_back(
          {contest.best_checked_us().value_or(0) * static_cast<double>(contest.entry().count),
           static_cast<double>(tally.since_gain),
           tally.seconds + static_cast<double>(tally.pending) * seconds_an_entrant});
    }
    return open.empty() ? nullptr : open[most_deserving(claims)];
  }

  // What has led on another problem is a good guess here too, and costs nothing if its programs are
  // built. Every other proposal without a build is left to the model, to settle launch parameters.
  std::optional<Candidate> borrowed_by(Contest& contest) {
    constexpr int looks = 8;
    Borrower& borrower = borrowers_[&contest];
    if (options_.strategy != StrategyKind::model || ++borrower.turns % 2 == 0) return std::nullopt;
    for (; borrower.known < leaders_.size(); ++borrower.known)
      borrower.unseen.push_back(borrower.known);
    for (int look = 0; look < looks && !borrower.unseen.empty(); ++look) {
      const auto candidate = contest.adopted(leaders_[borrower.unseen.back()]);
      borrower.unseen.pop_back();
      try {
        if (candidate &&
            builder_.has_built(contest.case_of(*candidate), contest.family_of(*candidate)))
          return contest.enter(*candidate);
      } catch (const Declined&) {
        continue;
      }
    }
    return std::nullopt;
  }

  bool enter_next(bool may_build) {
    Contest* contest = most_deserving_contest();
    if (contest == nullptr) return false;
    const double start = now();
    auto candidate = may_build ? std::nullopt : borrowed_by(*contest);
    if (!candidate) candidate = contest->propose(may_build);
    contest->tally().seconds += now() - start;
    if (!candidate) return false;
    const Case subject = contest->case_of(*candidate);
    const Family& family = contest->family_of(*candidate);
    const auto done = [this, entrant = Entrant{contest, *candidate}](const Report& report,
                                                                     double seconds) {
      entrant.first->tally().seconds += seconds / jobs_;
      if (report.ok()) {
        ready_.push_back(entrant);
      } else {
        referee_.record_failed_build(*entrant.first, entrant.second, report);
        drop_if_hopeless(entrant.first->family_of(entrant.second));
      }
    };
    try {
      if (builder_.has_built(subject, family)) {
        done({}, 0);
      } else {
        builder_.build(subject, family, done);
      }
    } catch (const Declined& reason) {
      done({Outcome::skipped, reason.what()}, 0);
    }
    return true;
  }

  void measure_next() {
    const auto [contest, candidate] = std::move(ready_.front());
    ready_.pop_front();
    const Family& family = contest->family_of(candidate);
    if (referee_.has_given_up_on(family)) {
      --contest->tally().pending;
      return;
    }
    const double start = now();
    try {
      referee_.watch_for_throttling(*contest);
      referee_.try_out(*contest, candidate);
      if (contests_.size() > 1 && contest->tally().since_gain == 0)
        leaders_.push_back(contest->case_of(candidate));
      contest->suggest_fixed_twin(candidate);
      challenge(*contest, false);
    } catch (const WorkerTrouble& error) {
      options_.on_warning(
          fmt::format("{} cannot be tuned: {}", to_string(contest->entry().problem), error.what()));
      contest->give_up();
      std::erase_if(ready_,
                    [lost = contest](const Entrant& entrant) { return entrant.first == lost; });
    }
    // A first trial mostly makes the problem's buffers, which says nothing of what the next will
    // cost.
    contest->tally().seconds += contest->tally().evaluated > 1 ? now() - start : 0.01;
    drop_if_hopeless(family);
    report_progress();
  }

  void drop_if_hopeless(const Family& family) {
    if (!referee_.has_given_up_on(family)) return;
    for (Contest& contest : contests_) contest.close(family);
  }

  // A new winner is likely to suit similar problems too, and its programs are already built.
  void challenge(Contest& contest, bool last_chance) {
    constexpr double similar = 4;
    if (!referee_.should_challenge(contest, last_chance)) return;
    referee_.hold_race(contest, contest.fastest(1), 3);
    const auto winners = contest.winners();
    if (winners.empty() || winners.front() == contest.default_candidate()) return;
    const Case winner = contest.case_of(winners.front());
    for (Contest& other : contests_) {
      if (distance(winner.problem, other.entry().problem).value_or(similar) < similar) {
        other.suggest(winner.family, winner.config, true);
      }
    }
  }

  void report_progress() const {
    SweepProgress progress{.seconds = now() - start_, .evaluated = 0, .failed = 0, .speed_up = 1};
    double default_total = 0;
    double best_total = 0;
    for (const Contest& contest : contests_) {
      progress.evaluated += contest.tally().evaluated;
      progress.failed += contest.tally().failed;
      const auto before = contest.default_us();
      if (!before) continue;
      const auto count = static_cast<double>(contest.entry().count);
      default_total += count * *before;
      best_total += count * std::min(*before, contest.best_checked_us().value_or(*before));
    }
    if (best_total > 0) progress.speed_up = default_total / best_total;
    options_.on_progress(progress);
  }

  const Device& device_;
  const SweepOptions& options_;
  double start_;
  std::atomic<double> deadline_;
  int jobs_;
  std::list<Contest> contests_;
  std::deque<Entrant> ready_;
  std::vector<Case> leaders_;  // each config that has led on some problem
  std::map<const Contest*, Borrower> borrowers_;
  Referee referee_;
  Builder builder_;
};

}  // namespace

SweepSummary sweep(const LocalDevice& local, const Workload& workload, const Families& families,
                   Store& store, const SweepOptions& options) {
  Sweep work(local, workload, families, store, options);
  SweepSummary summary{.failure = work.run()};
  auto contest = work.contests().begin();
  for (const WorkloadEntry& entry : workload) {
    TunedProblem& tuned = summary.problems.emplace_back(TunedProblem{.entry = entry});
    try {
      tuned.result = rank(store, families, local.device, entry.problem);
    } catch (const Declined& reason) {
      summary.failure = reason.what();
    }
    if (contest == work.contests().end()) continue;
    tuned.default_us = contest->default_us();
    tuned.evaluated = contest->tally().evaluated;
    tuned.failed = contest->tally().failed;
    tuned.checking_seconds = contest->tally().checking_seconds;
    ++contest;
  }
  return summary;
}

}  // namespace clsweep
