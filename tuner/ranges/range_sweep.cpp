#include "tuner/ranges/range_sweep.hpp"

#include "db/proofs.hpp"
#include "db/range_ranking.hpp"
#include "db/ranking.hpp"
#include "db/serving.hpp"
#include "db/stored_ranges.hpp"
#include "tuner/sweep/stored_results.hpp"
#include "worker/sampling.hpp"

namespace clsweep {
namespace {

constexpr int rounds_of_a_race = 3;
constexpr int range_samples_long = 3;
// Checking costs the host a pass over the output, so it is done on one no larger than this.
constexpr double elements_checked_quickly = 1 << 22;

Families built_in_among(Families families) {
  std::erase_if(families, [](const auto& family) { return !family->built_in(); });
  return families;
}

// The one that a plan for the range would make.
PreparedAs copy_of_range(const Range& range, const SweepContext& context) try {
  if (!constant_of(range.largest)) return PreparedAs::nothing;
  Families tried = built_in_among(context.families);
  std::erase_if(tried, [&](const auto& family) { return !context.options.tries(family->name()); });
  return copy_for(rank(context.store, tried, context.device, range.largest).choices.front(),
                  range.largest);
} catch (const Declined&) {
  return PreparedAs::nothing;
}

}  // namespace

RangeSweep::RangeSweep(const Range& range, const SweepContext& context, FaultTally& faults)
    : range_(range),
      context_(context),
      faults_(faults),
      trials_(context, faults),
      map_(range, built_in_among(context.families), context.device, copy_of_range(range, context)) {
  for (const Sizes& sizes : landmarks_of(range.box()))
    landmarks_.try_emplace(sizes, WorkloadEntry{range.at(sizes)}, context);
  enter_stored_configs();
  Families open = context.families;
  std::erase_if(open, [&](const auto& family) {
    return !context.options.tries(family->name()) || faults.has_given_up_on(*family) ||
           !is_trusted(context.store, context.device, *family, type_of(range.largest));
  });
  map_.enter_defaults(open);
}

void RangeSweep::enter_stored_configs() {
  const Store& store = context_.store;
  const Device& device = context_.device;
  const Families families = built_in_among(context_.families);
  for (const auto& [sizes, landmark] : landmarks_) {
    for (const Winner& winner : store.winners({device.target, to_string(landmark.entry.problem)})) {
      const Subject& won = winner.subject;
      const Family* family = find_family(families, won.family);
      if (family == nullptr || family->hash() != won.family_hash || store.has_failed(won)) continue;
      if (winner.general)
        map_.enter_winner(*family, won.config,
                          is_trusted(store, device, *family, type_of(range_.largest)), true);
      break;
    }
  }
  for (const auto& [sizes, choice] : tuned_parts_within(store, families, device, range_))
    map_.enter_winner(*find_family(families, choice.family), choice.config, false, false);
}

// Side by side. One that fails will fail again when it runs, which records it.
void RangeSweep::build(const RangeMap::Race& race) {
  Evaluator& evaluator = context_.evaluator;
  for (const std::size_t entrant : race.field) {
    const Case subject = map_.case_of(entrant, race.cell);
    const Family& family = *find_family(context_.families, subject.family);
    try {
      if (!evaluator.has_built(subject, family))
        evaluator.build(subject, family, [](const auto&, double) {});
    } catch (const Declined&) {
      continue;
    }
  }
  while (evaluator.builds_under_way() > 0) evaluator.collect_builds(0.05);
}

bool RangeSweep::passes_at_a_landmark(const Case& subject) {
  const Box below{range_.least, sizes_of(subject.problem)};
  ProblemSweep* landmark = &landmarks_.begin()->second;
  for (auto& [sizes, other] : landmarks_) {
    if (below.holds(sizes) &&
        tensor(other.entry.problem, Role::c).elements() <= elements_checked_quickly)
      landmark = &other;
  }
  const auto candidate = landmark->search.candidate_for(subject.family, subject.config);
  if (!candidate || faults_.has_given_up_on(landmark->search.family_of(*candidate))) return false;
  const std::int64_t failed_before = landmark->tally.failed;
  if (needs_trial(*landmark, *candidate, context_)) {
    ++landmark->tally.pending;
    trials_.try_out(*landmark, *candidate, 1);
  }
  const bool passes =
      landmark->tally.failed == failed_before && trials_.proves_right(*landmark, *candidate);
  failed_ += landmark->tally.failed - failed_before;
  return passes;
}

std::optional<double> RangeSweep::sample(std::size_t entrant, const Case& subject,
                                         double expected_us) {
  const int samples = samples_long_on(context_.device, range_samples_long);
  const Report report = context_.evaluator.ask(
      {.action = Action::time,
       .subject = subject,
       .calls = expected_us > 0 ? calls_per_sample(expected_us / samples) : 1,
       .expected_us = expected_us,
       .room = range_.largest});
  if (report.ok()) return report.timing.time_us;
  if (!is_failure(report.outcome)) return std::nullopt;
  const Family& family = *find_family(context_.families, subject.family);
  const Trial trial{.subject = {context_.device.target, to_string(subject.problem), family.name(),
                                family.hash(), subject.config},
                    .outcome = report.outcome,
                    .message = report.message,
                    .origin = here_and_now()};
  context_.store.record(trial);
  map_.rule_out(entrant);
  ++failed_;
  faults_.note(family, trial);
  return std::nullopt;
}

bool RangeSweep::hold_next_race() {
  const auto race = map_.next_race(context_.options.is_open_ended());
  if (!race) return false;
  build(*race);
  std::map<std::size_t, double> expected;
  for (const std::size_t entrant : race->field) {
    const Case subject = map_.case_of(entrant, race->cell);
    if (!map_.is_checked(entrant) && !passes_at_a_landmark(subject)) {
      map_.rule_out(entrant);
      continue;
    }
    map_.mark_checked(entrant);
    if (const auto once = sample(entrant, subject, 0)) expected[entrant] = *once;
  }
  // Other work only ever adds time, so the least is the truest.
  std::map<std::size_t, double> times = expected;
  for (int round = 0; round < rounds_of_a_race && times.size() > 1; ++round) {
    for (const auto& [entrant, expected_us] : expected) {
      if (!times.contains(entrant)) continue;
      if (const auto us = sample(entrant, map_.case_of(entrant, race->cell), expected_us)) {
        times[entrant] = round == 0 ? *us : std::min(times[entrant], *us);
      } else {
        times.erase(entrant);
      }
    }
  }
  timed_ += std::ssize(times);
  map_.observe(*race, times);
  return true;
}

void RangeSweep::store() const {
  StoredRange stored{context_.device.target, to_string(range_), {}, here_and_now()};
  double covered = 0;
  for (const auto& [sizes, choice] : map_.parts()) {
    stored.parts.push_back({to_string(Range::of(range_.largest, sizes)), choice.family,
                            choice.family_hash, choice.config});
    covered += sizes.count();
  }
  // What was cut short does not take the place of what was finished.
  const bool is_whole = covered == range_.box().count() && map_.is_sampled();
  if (timed_ == 0 || stored.parts.empty() ||
      (!is_whole && is_tuned(context_.store, context_.families, context_.device, range_)))
    return;
  save_range(context_.store, stored);
}

}  // namespace clsweep
