#include "reports/stored.hpp"

#include <fmt/core.h>

#include "db/ranking.hpp"
#include "db/winner_index.hpp"
#include "device/identity.hpp"
#include "reports/listings.hpp"
#include "reports/wording.hpp"

namespace clsweep {
namespace {

// Sweeps on different days differ by more than rounds that alternate.
constexpr double noise_between_sweeps = 0.05;

Entries tuned_on(const Store& store, const std::vector<Device>& targets) {
  std::set<Problem> problems;
  for (const Device& device : targets) {
    for (const std::string& text : problems_with_winners(store, device.target)) {
      if (const auto problem = known_problem(text)) problems.insert(*problem);
    }
  }
  Entries entries;
  for (const Problem& problem : problems) entries.push_back({problem});
  return entries;
}

std::optional<Winner> fastest_winner(const Store& store, const Device& device,
                                     const Problem& problem) {
  for (Winner& winner : store.winners({device.target, to_string(problem)})) {
    if (!store.has_failed(winner.subject)) return std::move(winner);
  }
  return std::nullopt;
}

Run run_of(const Subject& subject, const Timing& timing) {
  return {.family = subject.family, .config = subject.config, .timing = timing};
}

// The first side's fastest config that happens to have been tried on the second too.
std::optional<Both<Run>> shared_runs(const Store& store, const Both<Device>& sides,
                                     const Problem& problem) {
  constexpr std::int64_t trials_considered = 20;
  for (const Trial& trial :
       store.best_trials(sides[0].target, to_string(problem), trials_considered)) {
    Subject twin = trial.subject;
    twin.target = sides[1].target;
    if (const auto other = store.find_trial(twin); other && other->outcome == Outcome::ok)
      return Both<Run>{run_of(twin, *trial.timing), run_of(twin, *other->timing)};
  }
  return std::nullopt;
}

Comparison from_winners(const Store& store, const Both<Device>& sides, const Entries& problems) {
  Comparison comparison{.method = Method::stored,
                        .sides = {Side{sides[0]}, Side{sides[1]}},
                        .least_noise = noise_between_sweeps};
  std::set<std::string> hosts;
  for (const auto& [problem, count, name, least] :
       problems.empty() ? tuned_on(store, {sides[0], sides[1]}) : problems) {
    ComparedProblem& row = comparison.problems.emplace_back(ComparedProblem{problem, count, name});
    row.shared = shared_runs(store, sides, problem);
    for (const int side : {0, 1}) {
      row.own[side] = {.outcome = Outcome::skipped, .message = "it is not tuned"};
      const auto winner = fastest_winner(store, sides[side], problem);
      if (!winner) continue;
      row.own[side] = run_of(winner->subject, winner->timing);
      hosts.insert(winner->origin.host);
      if (winner->origin.at > comparison.origin.at) comparison.origin = winner->origin;
    }
  }
  if (hosts.size() == 1 &&
      (model_of(sides[0]) == model_of(sides[1]) || look_alike(sides[0], sides[1])))
    comparison.pairing = Pairing::guessed;
  for (Side& side : comparison.sides)
    side.failures = failures_on(store, side.device.target, comparison.problems);
  return comparison;
}

// Nothing if it lacks one of the problems, or if this release cannot read it.
std::optional<Comparison> narrowed(const StoredComparison& stored, const Entries& problems) try {
  Comparison comparison = comparison_from(parse_json(stored.document));
  if (problems.empty()) return comparison;
  const auto all = std::exchange(comparison.problems, {});
  for (const WorkloadEntry& entry : problems) {
    const auto row = std::ranges::find(all, entry.problem, &ComparedProblem::problem);
    if (row == all.end()) return std::nullopt;
    comparison.problems.emplace_back(*row).count = entry.count;
  }
  return comparison;
} catch (const InputError&) {
  return std::nullopt;
}

}  // namespace

Device select_target(const Store& store, const std::string& selector) {
  std::vector<Device> targets = store.targets();
  if (targets.empty())
    throw InputError("the database holds no results; run clsweep tune, or import some");
  if (std::ranges::count(targets, selector, &Device::driver) == 1)
    return *std::ranges::find(targets, selector, &Device::driver);
  const auto chosen = select_devices(targets, selector);
  if (chosen.size() > 1)
    throw InputError(fmt::format("'{}' names several targets; name each by itself", selector));
  return targets[chosen.front()];
}

std::vector<Comparison> latest_comparisons(const Store& store, const Entries& problems) {
  std::vector<Comparison> found;
  for (const StoredComparison& stored : store.comparisons({})) {
    auto comparison = narrowed(stored, problems);
    if (!comparison) continue;
    if (!found.empty()) {
      const Comparison& last = found.front();
      if (stored.origin.at != last.origin.at ||
          stored.first_target != last.sides[0].device.target ||
          !std::ranges::equal(comparison->problems, last.problems, {}, &ComparedProblem::problem,
                              &ComparedProblem::problem))
        break;
    }
    found.insert(found.begin(), std::move(*comparison));
  }
  return found;
}

Comparison stored_comparison(const Store& store, const Both<Device>& sides,
                             const Entries& problems) {
  Comparison of_winners = from_winners(store, sides, problems);
  for (const StoredComparison& stored : store.comparisons({.target = sides[0].target})) {
    if (stored.origin.at < of_winners.origin.at) break;
    if (stored.first_target != sides[0].target || stored.second_target != sides[1].target) continue;
    if (auto comparison = narrowed(stored, problems)) return std::move(*comparison);
  }
  return of_winners;
}

std::vector<Failures> failures_on(const Store& store, const std::string& target,
                                  const std::vector<ComparedProblem>& problems) {
  std::map<std::pair<std::string, Outcome>, Failures> groups;
  for (const ComparedProblem& row : problems) {
    store.each_trial(
        {.target = target, .problem = to_string(row.problem), .only_failed_trials = true},
        [&](const Trial& trial) {
          const std::string& family = trial.subject.family;
          ++groups
                .try_emplace({family, trial.outcome},
                             Failures{family, trial.outcome, 0, trial.message})
                .first->second.count;
        });
  }
  std::vector<Failures> all;
  all.reserve(groups.size());
  for (auto& group : groups) all.push_back(std::move(group.second));
  return all;
}

std::vector<HistoryStep> history_of(const Store& store, const std::vector<Device>& targets,
                                    const Problem& problem) {
  std::vector<HistoryStep> steps;
  for (const Device& device : targets) {
    if (auto winner = fastest_winner(store, device, problem))
      steps.push_back({&device, std::move(*winner)});
  }
  // Times are whole seconds, so two may be equal.
  std::ranges::stable_sort(steps, {}, [](const HistoryStep& step) {
    return std::tuple(step.device->implementation, model_of(*step.device), step.winner.origin.at,
                      step.device->driver);
  });
  for (const HistoryStep* before = nullptr; HistoryStep & step : steps) {
    step.gflops = gflops(problem, step.winner.timing.time_us);
    if (before != nullptr && before->device->implementation == step.device->implementation &&
        model_of(*before->device) == model_of(*step.device)) {
      step.change = Comparison{.least_noise = noise_between_sweeps}.ratio(
          {.timing = before->winner.timing}, {.timing = step.winner.timing});
    }
    before = &step;
  }
  return steps;
}

json::object to_json(const HistoryStep& step) {
  json::object object = to_json(step.winner);
  object["driver"] = driver_text(*step.device);
  object["gflops"] = step.gflops;
  object["ratio"] = step.change ? json::value(step.change->value) : nullptr;
  return object;
}

Document history_document(const Store& store, const std::vector<Device>& targets,
                          const Entries& problems) {
  const std::vector<std::string> headings{
      "problem", "target", "driver", "tuned", "family", ">GFLOP/s", ">against the one before"};
  Table table(headings);
  json::array data;
  for (const WorkloadEntry& entry : problems.empty() ? tuned_on(store, targets) : problems) {
    for (const HistoryStep& step : history_of(store, targets, entry.problem)) {
      const auto& [device, winner, rate, change] = step;
      table.add({winner.subject.problem, device->target, driver_text(*device),
                 date_text(winner.origin.at), winner.subject.family, figure(rate),
                 ratio_text(change)});
      data.emplace_back(to_json(step));
    }
  }
  if (table.empty())
    throw InputError("the database holds no winner for that; run clsweep tune, or import some");
  return {"clsweep: history", {table}, table, json::object{{"history", std::move(data)}}};
}

}  // namespace clsweep
