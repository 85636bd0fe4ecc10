#include "db/winner_index.hpp"

#include <cmath>
#include <limits>

#include "db/stored_ranges.hpp"
#include "kernels/notation.hpp"
#include "wire/json.hpp"

namespace clsweep {
namespace {

using sqlite::Row;

const std::string select_times =
    "SELECT problem, family, family_hash, time_us FROM winners WHERE target = ? AND kind = ?";

constexpr double distance_of_half_the_speed = 8;

std::optional<Result> as_result(const StoredRange& stored) {
  const auto range = known_range(stored.range);
  if (!range) return std::nullopt;
  Result result{.target = stored.target, .problem = range->largest, .least = range->least};
  for (const auto& [text, family, hash, config] : stored.parts) {
    if (const auto own = known_range(text)) {
      result.parts.push_back(
          {own->box(), {family, hash, config, Match::nearest, {}, false, stored.range}});
    }
  }
  return result;
}

}  // namespace

std::optional<Problem> known_problem(const std::string& text) {
  try {
    return parse_problem(text);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

void WinnerIndex::Shelf::add(const Row& row) {
  const std::string text = row.text(0);
  auto shape = shapes.find(text);
  if (shape == shapes.end()) {
    const auto problem = known_problem(text);
    if (!problem) return;
    shape = shapes.emplace(text, Shape{*problem}).first;
  }
  shape->second.times.emplace_back(&*versions.insert({row.text(1), row.text(2)}).first,
                                   row.real(3));
}

const ShapeTree& WinnerIndex::Shelf::tree_of(const Version& version) {
  if (const auto built = trees.find(&version); built != trees.end()) return built->second;
  std::vector<ShapeTree::Item> items;
  for (const auto& [text, shape] : shapes) {
    // A family's versions were timed apart, so they share one time and never race each other.
    double best = std::numeric_limits<double>::infinity();
    double own = best;
    bool has_won = false;
    for (const auto& [winner, time] : shape.times) {
      best = std::min(best, time);
      if (winner->first == version.first) own = std::min(own, time);
      has_won = has_won || winner == &version;
    }
    if (has_won)
      items.push_back({&shape.problem, distance_of_half_the_speed * std::log2(own / best), &text});
  }
  return trees.emplace(&version, items).first->second;
}

WinnerIndex& WinnerIndex::of(const Store& store) {
  auto& index = store.index_slot();
  if (!index) index = std::make_shared<WinnerIndex>();
  try {
    index->refresh(store);
  } catch (...) {
    index.reset();  // It may have missed a change.
    throw;
  }
  return *index;
}

void WinnerIndex::refresh(const Store& store) {
  const auto changes = changes_.poll(store);
  if (!changes) {
    facts_.clear();
    return shelves_.clear();
  }
  for (const auto& [target, text] : *changes) {
    if (text.empty()) facts_.erase(target);
    const auto problem = text.empty() ? std::nullopt : known_problem(text);
    const auto found = problem ? shelves_.find({target, kind_of(*problem)}) : shelves_.end();
    if (found == shelves_.end()) continue;
    Shelf& changed = found->second;
    changed.trees.clear();
    changed.shapes.erase(text);
    store.connection().query(select_times + " AND problem = ?", {target, kind_of(*problem), text},
                             [&](const Row& row) { changed.add(row); });
  }
}

WinnerIndex::Shelf& WinnerIndex::shelf(const Store& store, const std::string& target,
                                       const Problem& like) {
  const std::pair key{target, kind_of(like)};
  if (const auto found = shelves_.find(key); found != shelves_.end()) return found->second;
  Shelf fresh;
  store.connection().query(select_times, {target, key.second},
                           [&](const Row& row) { fresh.add(row); });
  return shelves_[key] = std::move(fresh);
}

std::set<WinnerIndex::Version> WinnerIndex::versions(const Store& store, const std::string& target,
                                                     const Problem& like) {
  return shelf(store, target, like).versions;
}

void WinnerIndex::each_neighbour(const Store& store, const std::string& target,
                                 const Problem& problem, const Version& version,
                                 const std::function<bool(Neighbour&)>& visit) {
  Shelf& winners = shelf(store, target, problem);
  const auto known = winners.versions.find(version);
  if (known == winners.versions.end()) return;
  winners.tree_of(*known).each_near(problem, [&](const ShapeTree::Item& item, double distance) {
    Neighbour neighbour{.subject = {target, *item.text, version.first, version.second},
                        .distance = distance,
                        .slowness = std::exp2(item.handicap / distance_of_half_the_speed),
                        .problem = item.problem};
    store.connection().query(
        "SELECT config, general FROM winners "
        "WHERE target = ? AND problem = ? AND family = ? AND family_hash = ?",
        {target, neighbour.subject.problem, version.first, version.second}, [&](const Row& row) {
          neighbour.subject.config = config_in(row, 0);
          neighbour.general = row.integer(1) != 0;
        });
    return visit(neighbour);
  });
}

std::vector<Problem> WinnerIndex::smaller_than(const Store& store, const std::string& target,
                                               const Problem& problem) {
  const Box within{{1, 1, 1, 1}, sizes_of(problem)};
  const auto forms = with_each_constant(form_of(problem));
  std::vector<Problem> found;
  for (const auto& [text, shape] : shelf(store, target, problem).shapes) {
    if (within.holds(sizes_of(shape.problem)) &&
        std::ranges::count(forms, with_sizes(shape.problem, within.least)) > 0)
      found.push_back(shape.problem);
  }
  return found;
}

const WinnerIndex::Facts& WinnerIndex::facts(const Store& store, const std::string& target) {
  if (const auto found = facts_.find(target); found != facts_.end()) return found->second;
  const auto described = store.find_target(target);
  if (!described) {
    // Nothing is noted when a target is added.
    static const Facts none;
    return none;
  }
  Facts facts{described->probed};
  for (const StoredRange& stored : stored_ranges(store, {.target = target})) {
    if (auto range = as_result(stored))
      facts.ranges.emplace(form_of(range->problem), std::move(*range));
  }
  return facts_[target] = std::move(facts);
}

}  // namespace clsweep
