#include <cmath>

#include "db/range_ranking.hpp"
#include "db/summaries.hpp"
#include "db/verdicts.hpp"
#include "db/winner_index.hpp"
#include "reports/dashboard/views.hpp"
#include "reports/stored.hpp"

namespace clsweep::dashboard {
namespace {

constexpr std::size_t trials_drawn = 1000;
constexpr std::size_t sizes_drawn = 100;
constexpr std::int64_t failures_listed = 50;

bool is_of_today(const Source& source, const std::string& family, const std::string& hash) {
  const Family* known = find_family(source.families, family);
  return known != nullptr && known->hash() == hash;
}

// Of many, it keeps an even sample, and each that was the fastest so far.
json::array trials_in_order(const Source& source, const std::vector<TrialMark>& marks) {
  const std::size_t stride = 1 + (marks.size() - 1) / trials_drawn;
  json::array points;
  double best_us = INFINITY;
  for (std::size_t i = 0; i < marks.size(); ++i) {
    const auto& [family, hash, outcome, time_us] = marks[i];
    const bool is_record = time_us > 0 && time_us < best_us;
    if (is_record) best_us = time_us;
    if (!is_record && i % stride != 0) continue;
    points.emplace_back(json::object{{"number", i + 1},
                                     {"family", family},
                                     {"outcome", outcome_names[outcome]},
                                     {"time_us", time_us > 0 ? json::value(time_us) : nullptr},
                                     {"current", is_of_today(source, family, hash)}});
  }
  return points;
}

// Its winner, or else its fastest trial: of today's kernel, if it has one.
json::value best_of(const Source& source, const std::string& family,
                    const std::vector<Choice>& choices, const std::vector<Trial>& fastest) {
  const auto best = [](const Config& config, const Timing& timing, const char* kind) {
    return json::object{
        {"config", clsweep::to_json(config)}, {"time_us", timing.time_us}, {"kind", kind}};
  };
  for (const Choice& choice : choices) {
    if (choice.family == family && choice.timing)
      return best(choice.config, *choice.timing, "winner");
  }
  for (const bool current : {true, false}) {
    for (const Trial& trial : fastest) {
      const Subject& tried = trial.subject;
      if (tried.family == family && is_of_today(source, family, tried.family_hash) == current)
        return best(tried.config, trial.timing.value(), current ? "trial" : "older");
    }
  }
  return nullptr;
}

// Those of the problem's operation, and any other that has trials: a user's own, say.
json::array families_side_by_side(const Source& source, const Problem& problem,
                                  const std::vector<Choice>& choices,
                                  const std::vector<TrialMark>& marks) {
  struct Tally {
    std::int64_t tried = 0;
    std::int64_t failed = 0;
    std::optional<std::string> declined;
  };
  std::map<std::string, Tally> tallies;
  for (const auto& family : source.families) {
    const Answer answer = family->offer(problem, source.device);
    const auto* declined = std::get_if<Declined>(&answer);
    if (declined == nullptr) {
      tallies.try_emplace(family->name());
    } else if (!contains(declined->what(), "another operation")) {
      tallies[family->name()].declined = declined->what();
    }
  }
  for (const TrialMark& mark : marks) {
    Tally& tally = tallies[mark.family];
    ++tally.tried;
    tally.failed += is_failure(mark.outcome) ? 1 : 0;
  }
  const auto fastest = fastest_trials(source.store, source.device.target, to_string(problem));
  json::array all;
  for (const auto& [name, tally] : tallies) {
    all.emplace_back(json::object{{"family", name},
                                  {"declined", or_null(tally.declined)},
                                  {"tried", tally.tried},
                                  {"failed", tally.failed},
                                  {"best", best_of(source, name, choices, fastest)}});
  }
  return all;
}

json::array failures_with_reasons(const Source& source, const Problem& problem) {
  json::array all;
  for (const auto& [latest, count] :
       failure_groups(source.store, source.device.target, to_string(problem), failures_listed)) {
    all.emplace_back(json::object{{"count", count}, {"latest", clsweep::to_json(latest)}});
  }
  return all;
}

json::array history_over_drivers(const Source& source, const Problem& problem) {
  std::vector<Device> targets = source.store.targets();
  std::erase_if(targets,
                [&](const Device& other) { return model_of(other) != model_of(source.device); });
  json::array all;
  for (const HistoryStep& step : history_of(source.store, targets, problem)) {
    json::object object = clsweep::to_json(step);
    object["implementation"] = step.device->implementation;
    all.emplace_back(std::move(object));
  }
  return all;
}

void add_single(json::object& view, const Source& source, const Problem& problem,
                const std::vector<Choice>& choices) {
  const auto marks = trial_marks(source.store, source.device.target, to_string(problem));
  const auto usual = default_choice(source, problem);
  view["default_family"] = usual ? json::value(usual->family) : nullptr;
  // During a first sweep, the default has a time before there is a winner.
  if (usual && usual->timing) view["default_us"] = usual->timing->time_us;
  view["tried"] = marks.size();
  view["trials"] = trials_in_order(source, marks);
  view["families"] = families_side_by_side(source, problem, choices, marks);
  view["failures"] = failures_with_reasons(source, problem);
  view["history"] = history_over_drivers(source, problem);
}

// The sizes within it that have winners of their own. Its landmarks are among them.
json::array measured_sizes(const Source& source, const Range& range) {
  std::set<Sizes> found;
  for (const Problem& problem :
       WinnerIndex::of(source.store)
           .smaller_than(source.store, source.device.target, range.largest)) {
    if (range.box().holds(sizes_of(problem))) found.insert(sizes_of(problem));
  }
  const std::size_t stride = 1 + (found.size() - 1) / sizes_drawn;
  json::array all;
  for (std::size_t i = 0; const Sizes& sizes : found) {
    if (i % stride == 0 || i + 1 == found.size())
      all.emplace_back(to_json(status_of(source, {range.at(sizes)})));
    ++i;
  }
  return all;
}

// A number for each part, from 0. Parts whose configs differ only in how they launch share one.
json::array programs_of_parts(const Source& source, const Result& range) {
  std::map<std::pair<std::string, std::set<std::string>>, std::size_t> numbers;
  json::array all;
  for (const auto& [sizes, choice] : range.parts) {
    auto keys = program_keys(*find_family(source.families, choice.family), source.device,
                             with_sizes(range.problem, sizes.most), choice.config);
    all.emplace_back(
        numbers.try_emplace({choice.family, std::move(keys)}, numbers.size()).first->second);
  }
  return all;
}

}  // namespace

json::object problem_view(const Source& source, const Range& range) {
  json::object view = to_json(status_of(source, WorkloadEntry::of(range)));
  view["target"] = source.device.target;
  Result result;
  try {
    result = rank(source.store, source.families, source.device, range);
    view["result"] = clsweep::to_json(result);
    view["declined"] = nullptr;
  } catch (const Declined& reason) {
    view["result"] = nullptr;
    view["declined"] = reason.what();
  }
  if (range.is_single()) {
    add_single(view, source, range.largest, result.choices);
  } else {
    view["sizes"] = measured_sizes(source, range);
    view["part_programs"] = programs_of_parts(source, result);
  }
  return view;
}

}  // namespace clsweep::dashboard
