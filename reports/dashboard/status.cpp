#include "reports/dashboard/status.hpp"

#include "db/proofs.hpp"
#include "db/range_ranking.hpp"
#include "db/ranking.hpp"

namespace clsweep::dashboard {
namespace {

// Nothing unless it has winners, or a tuned range holds some of it. Ranking the rest is slow.
std::optional<Result> stored_result(const Source& source, const Range& range) try {
  const auto& [store, families, device] = source;
  if (range.is_single()) {
    if (auto own = tuned_result(store, families, device, to_string(range))) return own;
  }
  if (tuned_parts_within(store, families, device, range).empty()) return std::nullopt;
  return rank(store, families, device, range);
} catch (const Declined&) {
  return std::nullopt;
}

// A winner's time is that of a race, and so better than its trial's.
std::optional<Timing> stored_timing(const Store& store, const Subject& subject) {
  for (const Winner& winner : store.winners({subject.target, subject.problem})) {
    const Subject& won = winner.subject;
    if (won.family == subject.family && won.family_hash == subject.family_hash &&
        won.config == subject.config)
      return winner.timing;
  }
  const auto trial = store.find_trial(subject);
  return trial && trial->outcome == Outcome::ok ? trial->timing : std::nullopt;
}

}  // namespace

Source Source::of(const Store& store, const Families& families, const Device& device) {
  return {store, families, calibrated(store, device)};
}

std::optional<Choice> default_choice(const Source& source, const Problem& problem) {
  const auto& [store, families, device] = source;
  // The winners of the first of these that has any serve it, so its default is timed as they were.
  auto twins = with_each_constant(problem);
  twins.insert(twins.begin(), problem);
  const auto tuned = std::ranges::find_if(twins, [&](const Problem& twin) {
    return !source.store.winners({source.device.target, to_string(twin)}).empty();
  });
  const Problem& timed = tuned == twins.end() || constant_of(problem) ? problem : *tuned;
  for (const auto& [family, offer] : offers_for(families, timed, device)) {
    if (!family->built_in() || !is_trusted(store, device, *family, type_of(timed))) continue;
    return Choice{.family = family->name(),
                  .family_hash = family->hash(),
                  .config = offer.default_config,
                  .timing = stored_timing(store, {device.target, to_string(timed), family->name(),
                                                  family->hash(), offer.default_config})};
  }
  return std::nullopt;
}

Status status_of(const Source& source, const WorkloadEntry& entry) {
  Status status{entry};
  const auto result = stored_result(source, entry.range());
  if (!result || (!result->due && !result->is_tuned())) return status;
  status.state = result->due ? State::due : State::tuned;
  if (entry.least) return status;
  status.choice = result->choices.front();
  if (!status.choice->timing) return status;
  status.tuned_us = status.choice->timing->time_us;
  if (const auto usual = default_choice(source, entry.problem); usual && usual->timing)
    status.default_us = usual->timing->time_us;
  return status;
}

json::object to_json(const Status& status) {
  const auto& [entry, state, choice, tuned_us, default_us] = status;
  return {{"problem", to_string(entry.range())},
          {"name", entry.name},
          {"count", entry.count},
          {"flops", flops(entry.problem)},
          {"state", state_names[state]},
          {"family", choice ? json::value(choice->family) : nullptr},
          {"range", choice && !choice->range.empty() ? json::value(choice->range) : nullptr},
          {"tuned_us", or_null(tuned_us)},
          {"default_us", or_null(default_us)}};
}

}  // namespace clsweep::dashboard
