#include "compare/baseline.hpp"

#include <fmt/core.h>

#include <thread>

#include "compare/timed_config.hpp"
#include "db/winner_index.hpp"
#include "worker/allowances.hpp"

namespace clsweep {
namespace {

// This very target; else the same model under the build of its driver that was tuned last.
const Device& predecessor_of(const Device& device, const Export& baseline) {
  const Device* found = nullptr;
  std::pair<bool, std::int64_t> best;
  for (const Winner& winner : baseline.winners) {
    const auto other = std::ranges::find(baseline.targets, winner.subject.target, &Device::target);
    if (other == baseline.targets.end() || other->implementation != device.implementation ||
        model_of(*other) != model_of(device))
      continue;
    const std::pair claim(other->target == device.target, winner.origin.at);
    if (found == nullptr || claim > best) std::tie(found, best) = std::pair(&*other, claim);
  }
  if (found != nullptr) return *found;
  throw InputError(fmt::format("the baseline holds no winner for {} on {}", device.implementation,
                               model_of(device)));
}

bool had_failed(const Export& baseline, const Subject& subject) {
  return std::ranges::any_of(baseline.trials, [&](const Trial& trial) {
    const Subject& other = trial.subject;
    return is_failure(trial.outcome) &&
           std::tie(other.target, other.problem, other.family_hash, other.config) ==
               std::tie(subject.target, subject.problem, subject.family_hash, subject.config);
  });
}

// A slowdown counts only if it lasts, since a machine that runs nightly checks is often busy.
void run_again(TimedConfig timed, const Comparison& comparison, ComparedProblem& row) {
  constexpr int max_attempts = 3;
  for (int attempt = 0; attempt < max_attempts; ++attempt) {
    std::this_thread::sleep_for(std::chrono::milliseconds(500) * attempt);
    timed.forget_rounds();
    for (int round = 0; round < comparison_rounds; ++round) timed.time_a_round();
    row.own[1] = timed.run();
    if (!timed.report().ok() || !comparison.has_regressed(row)) return;
  }
}

}  // namespace

Comparison rerun_baseline(const Export& baseline, const LocalDevice& local,
                          const Workload& problems, const Families& families,
                          const SweepOptions& options, double tolerance) {
  const Device& before = predecessor_of(local.device, baseline);
  Comparison comparison{.method = Method::baseline,
                        .sides = {Side{before}, Side{local.device}},
                        .pairing = Pairing::guessed,
                        .origin = here_and_now(),
                        .least_noise = tolerance};
  Worker worker(local, {});
  bool ran_any = false;
  for (const auto& [subject, kind, timing, general, origin] : baseline.winners) {
    const auto problem = known_problem(subject.problem);
    if (subject.target != before.target || !problem || had_failed(baseline, subject)) continue;
    if (!problems.empty() && std::ranges::count(problems, *problem, &WorkloadEntry::problem) == 0)
      continue;
    ComparedProblem& row = comparison.problems.emplace_back(ComparedProblem{*problem});
    row.own[0] = {.family = subject.family, .config = subject.config, .timing = timing};
    const Family* family = find_family(families, subject.family);
    if (family == nullptr || family->hash() != subject.family_hash) {
      row.own[1] = {.family = subject.family,
                    .outcome = Outcome::skipped,
                    .message = "this clsweep does not have that kernel"};
      continue;
    }
    // A launch that has grown past the limit is a slowdown too, and the estimate stands for its
    // time.
    const TimedConfig timed(
        worker, dense_case(*problem, subject.family, subject.config),
        options.max_launch_seconds.value_or(usual_max_launch_seconds(local.device)));
    run_again(timed, comparison, row);
    const Report& report = timed.report();
    if (report.outcome == Outcome::skipped && report.timing.time_us > 0)
      row.own[1].timing = report.timing;
    ran_any = ran_any || row.own[1].outcome != Outcome::skipped || row.own[1].timing;
  }
  if (ran_any) return comparison;
  throw InputError(comparison.problems.empty() ? "the baseline holds no winner for these problems"
                                               : "none of the baseline's configs can run: " +
                                                     comparison.problems.front().own[1].message);
}

}  // namespace clsweep
