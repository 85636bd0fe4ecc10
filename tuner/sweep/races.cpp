#include "tuner/sweep/races.hpp"

#include <fmt/core.h>

#include "tuner/sweep/stored_results.hpp"
#include "worker/sampling.hpp"

namespace clsweep {
namespace {

constexpr int race_samples_long = 4;
constexpr double racing_share = 0.08;
// A challenger must win by more than this, so that noise does not replace a stored config.
constexpr double winning_margin = 0.004;
// A family that is slower than this many times the best is of no use as an alternative.
constexpr double alternative_limit = 2;
constexpr double noticeable_slowdown = 1.4;

// Other work only ever adds time, so the faster half of the samples is the truer.
Timing undisturbed(std::vector<double> samples) {
  std::ranges::sort(samples);
  samples.resize(samples.size() / 2 + 1);
  return summarize(std::move(samples));
}

// A winner that was timed in this sweep, and whose time shows the device's speed.
std::optional<Candidate> known_config(const ProblemSweep& problem, const SweepContext& context) {
  const auto winners = problem.standings.winners();
  if (winners.empty() || !problem.proven.contains(winners.front())) return std::nullopt;
  const auto time = problem.standings.time_of(winners.front());
  if (!time || context.is_bound_by_launches(time)) return std::nullopt;
  return winners.front();
}

double noticed(double slowdown) { return slowdown > noticeable_slowdown ? slowdown : 1; }

}  // namespace

double Races::sample_seconds(double time_us) const {
  return 0.002 + 0.001 * samples_long_on(context_.device, race_samples_long) + time_us / 1e6;
}

bool Races::should_challenge(const ProblemSweep& problem, bool last_chance) const {
  const auto best = problem.standings.best_us();
  const auto winners = problem.standings.winners();
  if (!best || winners.empty()) return best.has_value();
  if (*best > 0.97 * problem.standings.time_of(winners.front()).value_or(0)) return false;
  return last_chance || (racing_seconds_ < racing_share * context_.budget.spent() &&
                         trials_.may_check_within(context_.budget.total()));
}

// Nothing if it fails, or has failed.
std::optional<double> Races::sample(ProblemSweep& problem, const Candidate& candidate) {
  const auto expected = problem.standings.time_of(candidate);
  if (!expected) return std::nullopt;
  const Report report = context_.evaluator.ask(
      {.action = Action::time,
       .subject = problem.search.case_of(candidate),
       .calls = calls_per_sample(*expected / samples_long_on(context_.device, race_samples_long)),
       .expected_us = *expected});
  if (report.ok()) return report.timing.time_us;
  trials_.record_failure(problem, candidate, report);
  return std::nullopt;
}

// Of those that got through every round. It notes what each gains over the default.
Races::Samples Races::run(ProblemSweep& problem, const std::vector<Candidate>& field, int rounds) {
  Samples samples;
  for (int round = 0; round < rounds; ++round) {
    for (const Candidate& candidate : field) {
      if (const auto time = sample(problem, candidate)) {
        samples[candidate].push_back(*time);
      } else {
        samples.erase(candidate);
      }
    }
  }
  if (const auto& usual = problem.search.default_candidate(); usual && samples.contains(*usual)) {
    const Timing before = undisturbed(samples[*usual]);
    problem.latest_gain = Gain();
    for (const auto& [candidate, times] : samples) {
      const Timing after = undisturbed(times);
      const Gain gain{before.time_us / after.time_us, before.spread + after.spread};
      problem.gains[candidate] = gain;
      if (gain.speed_up > problem.latest_gain->speed_up) problem.latest_gain = gain;
    }
  }
  return samples;
}

void Races::time_against_default(ProblemSweep& problem, int rounds) {
  const auto winners = problem.standings.winners();
  const auto& usual = problem.search.default_candidate();
  if (winners.empty() || !usual || winners.front() == *usual || !problem.standings.time_of(*usual))
    return;
  const Samples samples = run(problem, {*usual, winners.front()}, rounds);
  if (samples.size() < 2) return;
  if (const Gain& gain = problem.gains.at(winners.front());
      gain.speed_up > 1 || gain.is_within_noise())
    return;
  // The shorter races were wrong, and tuning must not leave a problem slower than it was.
  std::map<Candidate, Timing> timings;
  for (const auto& [candidate, times] : samples) timings[candidate] = undisturbed(times);
  crown_fastest(problem, std::move(timings));
}

void Races::time_leader(ProblemSweep& problem) {
  constexpr double share = 0.02;
  const auto& usual = problem.search.default_candidate();
  const auto usual_us = usual ? problem.standings.time_of(*usual) : std::nullopt;
  const double start = context_.budget.spent();
  if (!usual_us || progress_seconds_ > share * start) return;
  const Candidate leader = problem.standings.fastest(1).front();
  const double known = problem.latest_gain.value_or(Gain()).speed_up;
  if (problem.gains.contains(leader) || *usual_us < 1.1 * known * *problem.standings.best_us())
    return;
  run(problem, {*usual, leader}, 3);
  progress_seconds_ += context_.budget.spent() - start;
}

std::map<Candidate, Timing> Races::pick_winners(ProblemSweep& problem,
                                                const std::map<Candidate, Timing>& timings) {
  const auto& records = problem.standings.records();
  std::multimap<double, Candidate> order;
  for (const auto& [candidate, timing] : timings)
    order.emplace(timing.time_us * (records.contains(candidate) ? 1 - winning_margin : 1),
                  candidate);

  std::map<Candidate, Timing> winners;
  std::set<std::size_t> families;
  std::optional<double> limit;
  for (const auto& [handicapped_us, candidate] : order) {
    const Timing& timing = timings.at(candidate);
    if (!problem.standings.time_of(candidate) && !records.contains(candidate)) continue;
    // A user wants the winner of their own family, and libclsweep one of the others, however slow.
    const bool built_in = problem.search.family_of(candidate).built_in();
    const bool alternative = built_in && limit.has_value();
    if ((alternative && timing.time_us > *limit) || families.contains(candidate.space)) continue;
    // An alternative is checked only while there is time; one that is stored has been before.
    const bool optional = alternative && !trials_.may_check_within(context_.budget.total());
    if (!optional && problem.standings.time_of(candidate) &&
        !trials_.proves_right(problem, candidate) && !records.contains(candidate))
      continue;
    if (optional && !records.contains(candidate)) continue;
    winners[candidate] = timing;
    families.insert(candidate.space);
    // One that could not be run today keeps its place, but pushes no other family out.
    if (built_in && !limit && problem.standings.time_of(candidate))
      limit = alternative_limit * timing.time_us;
  }
  return winners;
}

void Races::crown_fastest(ProblemSweep& problem, std::map<Candidate, Timing> timings) {
  // Gains are read from the database, and the default's own trial came while the builds ran.
  if (const auto& usual = problem.search.default_candidate(); usual && timings.contains(*usual))
    store_raced_time(problem, *usual, timings.at(*usual), context_.store);
  std::map<Candidate, Timing> winners;
  // Again if a check has brought a former winner back.
  for (std::size_t known = std::numeric_limits<std::size_t>::max();;) {
    // A winner that was not timed, such as after a passing fault, stands by its stored time.
    for (const auto& [candidate, winner] : problem.standings.records())
      timings.emplace(candidate, winner.timing);
    if (std::exchange(known, timings.size()) == timings.size()) break;
    winners = pick_winners(problem, timings);
  }
  crown(problem, winners, context_.store);
}

void Races::hold(ProblemSweep& problem, std::vector<Candidate> challengers, int rounds) {
  const double start = context_.budget.spent();
  if (const auto& usual = problem.search.default_candidate()) challengers.push_back(*usual);
  std::vector<Candidate> field = problem.standings.winners();
  for (Candidate& challenger : challengers) {
    if (std::ranges::count(field, challenger) == 0) field.push_back(std::move(challenger));
  }
  std::map<Candidate, Timing> timings;
  for (const auto& [candidate, times] :
       run(problem, field, field.size() == 1 ? std::min(rounds, 3) : rounds))
    timings[candidate] = summarize(times);
  if (const auto known = known_config(problem, context_)) {
    slowdown_ = noticed(timings.at(*known).time_us / *problem.standings.time_of(*known));
    if (slowdown_ == 1) last_watch_ = context_.budget.spent();
  }
  for (const auto& [candidate, timing] : timings)
    problem.standings.set_time(candidate, timing.time_us / slowdown_);
  crown_fastest(problem, std::move(timings));
  racing_seconds_ += context_.budget.spent() - start;
}

double Races::least_slowdown(ProblemSweep& problem, const Candidate& known, int samples) {
  double least = INFINITY;
  for (; samples > 0 && least > noticeable_slowdown; --samples) {
    const auto time = sample(problem, known);
    if (!time) return 1;
    least = std::min(least, *time / *problem.standings.time_of(known));
  }
  return noticed(least);
}

void Races::watch_for_drift(ProblemSweep& problem, const Candidate& next) {
  const Budget& budget = context_.budget;
  const auto known = known_config(problem, context_);
  if (known && budget.spent() - last_watch_ >= std::clamp(budget.total() / 10, 1.0, 10.0)) {
    last_watch_ = budget.spent();
    measure_drift(problem, *known);
  }
  if (slowdown_ == 1) recent_.emplace_back(&problem, next);
}

// Some were timed after the device had slowed, and may be better than they seemed.
void Races::retime_recent_trials() {
  int samples_left = 20;
  for (const auto& [problem, candidate] : recent_) {
    const auto time = problem->standings.time_of(candidate);
    if (!time || *time / slowdown_ > problem->standings.best_us() || samples_left-- <= 0) continue;
    if (const auto again = sample(*problem, candidate))
      problem->standings.set_time(candidate, *again / slowdown_);
  }
}

void Races::measure_drift(ProblemSweep& problem, const Candidate& known) {
  slowdown_ = least_slowdown(problem, known, 3);
  if (slowdown_ > 1) retime_recent_trials();
  recent_.clear();
  if (slowdown_ == 1 || inquiries_left_ == 0) return;
  // The sweep's own builds slow the host, and with it short launches. So ask again without them.
  --inquiries_left_;
  while (context_.evaluator.builds_under_way() > 0) context_.evaluator.collect_builds(0.05);
  const double lasting = least_slowdown(problem, known, 12);
  if (lasting == 1) return;
  inquiries_left_ = 0;
  context_.options.on_warning(
      fmt::format("{} runs a known config {:.1f} times as slowly as before: it is throttled or "
                  "busy. The search allows for that",
                  context_.device.name, lasting));
}

}  // namespace clsweep
