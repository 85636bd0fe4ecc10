#include "tuner/sweep/referee.hpp"

#include <fmt/core.h>

#include "checking/awkward_cases.hpp"
#include "os/clock.hpp"
#include "worker/allowances.hpp"
#include "worker/sampling.hpp"

namespace clsweep {
namespace {

// The rest of the tenth of the budget that checking may take is kept for the finalists.
constexpr double checking_share = 0.07;
constexpr double racing_share = 0.08;
// A challenger must win by more than this, so that noise does not replace a stored config.
constexpr double winning_margin = 0.004;
// A family that is slower than this many times the best is of no use as an alternative.
constexpr double alternative_limit = 2;
constexpr double noticeable_slowdown = 1.4;
constexpr int max_resets = 3;
constexpr int max_failures_without_a_pass = 5;

}  // namespace

Referee::Referee(const LocalDevice& local, const WorkerLimits& limits, const SweepOptions& options)
    : device_(local.device),
      options_(options),
      worker_(local, limits),
      start_(now()),
      last_watch_(start_) {}

Report Referee::checked(Contest& contest, const std::function<Report()>& check) {
  const double before = worker_.busy_seconds();
  Report report = check();
  checking_seconds_ += worker_.busy_seconds() - before;
  contest.tally().checking_seconds += worker_.busy_seconds() - before;
  return report;
}

void Referee::try_out(Contest& contest, const Candidate& candidate) {
  const Case subject = contest.case_of(candidate);
  const double best_us = contest.best_checked_us().value_or(0) * slowdown_;
  const double max_launch = options_.max_launch_seconds.value_or(usual_max_launch_seconds(device_));
  Report report;
  bool was_checked = false;
  contest.begin(candidate);
  try {
    report = worker_.ask({.action = Action::attempt,
                          .subject = subject,
                          .best_us = candidate == contest.default_candidate() ? 0 : best_us,
                          .max_launch_us = max_launch * 1e6});
    // One that may win can borrow checking time from later in the sweep.
    const bool leads = best_us == 0 || report.timing.time_us < best_us;
    const double allowance = checking_share * (leads ? options_.budget_seconds : now() - start_);
    was_checked = report.ok() && checking_seconds_ < allowance;
    if (was_checked) {
      const Request request{
          .action = Action::check, .subject = subject, .expected_us = report.timing.time_us};
      if (Report verdict = checked(contest, [&] { return worker_.ask(request); }); !verdict.ok()) {
        report = std::move(verdict);
      }
    }
  } catch (const std::runtime_error&) {
    contest.undo_begin(candidate);
    throw;
  }
  contest.record(candidate, report, was_checked, slowdown_);
  note(contest.case_of(candidate), contest.family_of(candidate), report, was_checked);
}

void Referee::record_failed_build(Contest& contest, const Candidate& candidate,
                                  const Report& report) {
  contest.record(candidate, report, false, 1);
  note(contest.case_of(candidate), contest.family_of(candidate), report, false);
}

void Referee::disqualify(Contest& contest, const Candidate& candidate, const Report& report) {
  contest.disqualify(candidate, report);
  note(contest.case_of(candidate), contest.family_of(candidate), report, true);
}

void Referee::note(const Case& subject, const Family& family, const Report& report,
                   bool was_checked) {
  FamilyRecord& record = records_[&family];
  if (report.ok() && was_checked) record.has_passed = true;
  if (!is_failure(report.outcome)) return;
  if (record.failures++ == 0)
    record.first_message = fmt::format("{}: {}", to_string(subject.config), report.message);
  // The first trial of a family that is not portable is its probe.
  if (family.built_in() && !family.portable() && report.outcome > Outcome::wrong)
    record.fatal = true;
  if (report.outcome == Outcome::device_lost && ++resets_ == max_resets) {
    throw DeviceUnstable(
        fmt::format("{} was lost {} times, so its sweep has ended. The last time: {}", device_.name,
                    max_resets, report.message));
  }
}

bool Referee::has_given_up_on(const Family& family) const {
  const auto found = records_.find(&family);
  if (found == records_.end() || found->second.has_passed) return false;
  return found->second.fatal || found->second.failures >= max_failures_without_a_pass;
}

void Referee::warn_of_failed_families() const {
  for (const auto& [family, record] : records_) {
    if (record.failures == 0) continue;
    if (record.has_passed && !family->built_in()) {
      options_.on_warning(
          fmt::format("{} of the configs of the family {} failed on {}. The first: {}",
                      record.failures, family->name(), device_.name, record.first_message));
    }
    if (record.has_passed) continue;
    options_.on_warning(
        fmt::format("no config of the family {} worked on {} ({} failed). The first: {}",
                    family->name(), device_.name, record.failures, record.first_message));
  }
}

bool Referee::should_challenge(const Contest& contest, bool last_chance) const {
  const auto best = contest.best_us();
  const auto winners = contest.winners();
  if (!best || winners.empty()) return best.has_value();
  if (*best > 0.97 * contest.time_of(winners.front()).value_or(0)) return false;
  return last_chance || (racing_seconds_ < racing_share * (now() - start_) &&
                         checking_seconds_ < checking_share * options_.budget_seconds);
}

Report Referee::time(const Contest& contest, const Candidate& candidate, int samples_long) {
  const double expected = contest.time_of(candidate).value_or(0);
  return worker_.ask({.action = Action::time,
                      .subject = contest.case_of(candidate),
                      .calls = calls_per_sample(expected / samples_long_on(device_, samples_long)),
                      .expected_us = expected});
}

std::map<Candidate, Timing> Referee::race(Contest& contest, const std::vector<Candidate>& field,
                                          int rounds) {
  std::map<Candidate, std::vector<double>> samples;
  for (int round = 0; round < rounds; ++round) {
    for (const Candidate& candidate : field) {
      if (!contest.time_of(candidate)) continue;
      if (const Report report = time(contest, candidate, race_samples_long); report.ok()) {
        samples[candidate].push_back(report.timing.time_us);
      } else {
        samples.erase(candidate);
        disqualify(contest, candidate, report);
      }
    }
  }
  std::map<Candidate, Timing> timings;
  for (const auto& [candidate, times] : samples) timings[candidate] = summarize(times);
  if (const auto known = known_config(contest); known && timings.contains(*known)) {
    note_slowdown(timings[*known].time_us / *contest.time_of(*known));
  }
  for (const auto& [candidate, timing] : timings)
    contest.retime(candidate, timing.time_us / slowdown_);
  return timings;
}

bool Referee::passes_checks(Contest& contest, const Candidate& candidate) {
  if (proven_.contains({&contest, candidate})) return true;
  const Report report = checked(contest, [&] {
    return check_thoroughly(worker_, contest.case_of(candidate),
                            contest.time_of(candidate).value_or(0));
  });
  if (!report.ok()) {
    disqualify(contest, candidate, report);
    return false;
  }
  note(contest.case_of(candidate), contest.family_of(candidate), report, true);
  return proven_.emplace(&contest, candidate).second;
}

void Referee::hold_race(Contest& contest, std::vector<Candidate> challengers, int rounds) {
  const double start = now();
  const auto holders = contest.winners();
  std::vector<Candidate> field = holders;
  for (Candidate& challenger : challengers) {
    if (std::ranges::count(field, challenger) == 0) field.push_back(std::move(challenger));
  }
  const auto timings = race(contest, field, field.size() == 1 ? std::min(rounds, 3) : rounds);
  std::erase_if(field, [&](const Candidate& candidate) { return !timings.contains(candidate); });
  const auto holds = [&](const Candidate& candidate) {
    return std::ranges::count(holders, candidate) > 0;
  };
  std::ranges::sort(field, {}, [&](const Candidate& candidate) {
    return timings.at(candidate).time_us * (holds(candidate) ? 1 - winning_margin : 1);
  });

  std::map<Candidate, Timing> winners;
  std::set<std::size_t> families;
  std::optional<double> limit;
  for (const Candidate& candidate : field) {
    const Timing& timing = timings.at(candidate);
    // A user wants the winner of their own family, and libclsweep one of the others, however slow.
    const bool built_in = contest.family_of(candidate).built_in();
    const bool alternative = built_in && limit.has_value();
    if ((alternative && timing.time_us > *limit) || families.contains(candidate.space)) continue;
    // An alternative is checked only while there is time; one that is stored has been before.
    const bool optional =
        alternative && checking_seconds_ > checking_share * options_.budget_seconds;
    if (optional ? !holds(candidate) : !passes_checks(contest, candidate)) continue;
    winners[candidate] = timing;
    families.insert(candidate.space);
    if (built_in && !limit) limit = alternative_limit * timing.time_us;
  }
  contest.crown(winners);
  racing_seconds_ += now() - start;
}

bool Referee::check_generality(Contest& contest, const Candidate& winner,
                               const std::vector<Case>& cases) {
  for (const Case& awkward : cases) {
    const std::string name = to_string(awkward) + awkward.family + to_string(awkward.config);
    if (passed_cases_.contains(name)) continue;
    Report report = checked(contest, [&] { return check_thoroughly(worker_, awkward); });
    if (report.ok()) {
      passed_cases_.insert(name);
      continue;
    }
    report.message = failure_on(awkward, report.message);
    disqualify(contest, winner, report);
    return false;
  }
  contest.mark_examined(winner, !cases.empty());
  return true;
}

// A winner that was timed in this sweep, and not in an earlier one.
std::optional<Candidate> Referee::known_config(const Contest& contest) const {
  const auto winners = contest.winners();
  if (winners.empty() || !proven_.contains({&contest, winners.front()})) return std::nullopt;
  return winners.front();
}

void Referee::watch_for_throttling(Contest& contest) {
  if (now() - last_watch_ < std::clamp(options_.budget_seconds / 10, 1.0, 10.0)) return;
  const auto known = known_config(contest);
  if (!known) return;
  double ratio = std::numeric_limits<double>::max();
  for (int sample = 0; sample < 3 && ratio > noticeable_slowdown; ++sample) {
    const Report report = time(contest, *known, 4);
    if (!report.ok()) return disqualify(contest, *known, report);
    ratio = std::min(ratio, report.timing.time_us / *contest.time_of(*known));
  }
  note_slowdown(ratio);
}

void Referee::note_slowdown(double ratio) {
  last_watch_ = now();
  slowdown_ = ratio > noticeable_slowdown ? ratio : 1;
  if (slowdown_ > 1 && !std::exchange(warned_of_slowdown_, true)) {
    options_.on_warning(
        fmt::format("{} runs a known config {:.1f} times as slowly as before: it is "
                    "throttled or busy. The search allows for that",
                    device_.name, ratio));
  }
}

}  // namespace clsweep
