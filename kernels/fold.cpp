#include "kernels/fold.hpp"

#include <bit>
#include <set>
#include <utility>

#include "os/error.hpp"

namespace clsweep {
namespace {

// With fewer, tuning each costs no more than tuning a range does.
constexpr std::size_t values_worth_a_range = 6;

using Axes = unsigned;  // a bit for each
using Members = std::vector<std::size_t>;

bool has_axis(Axes axes, std::size_t axis) { return (axes >> axis & 1U) != 0; }

// Nothing if they are too few, or if the box's largest corner is no valid problem.
std::optional<WorkloadEntry> range_over(const std::vector<WorkloadEntry>& entries,
                                        const Members& members, Axes axes) try {
  Box box{};
  for (std::size_t axis = 0; axis < max_axes; ++axis) {
    std::set<std::int64_t> values;
    for (const std::size_t i : members) values.insert(sizes_of(entries[i].problem)[axis]);
    if (has_axis(axes, axis) && values.size() < values_worth_a_range) return std::nullopt;
    box.least[axis] = *values.begin();
    box.most[axis] = *values.rbegin();
  }
  const WorkloadEntry& first = entries[members.front()];
  WorkloadEntry range = WorkloadEntry::of(Range::of(first.problem, box), 0, first.name);
  by_operation(range.problem, [](const auto& operation) { validate(operation); });
  for (const std::size_t i : members) {
    range.count = std::min(range.count + entries[i].count, max_elements);
    if (entries[i].name != range.name) range.name.clear();
  }
  return range;
} catch (const InputError&) {
  return std::nullopt;
}

// Takes the members of the ranges that it finds out of `left`.
void fold_along(Axes axes, const std::vector<WorkloadEntry>& entries, Members& left,
                std::vector<Folded>& found) {
  std::vector<std::pair<Problem, std::size_t>> by_rest;
  by_rest.reserve(left.size());
  for (const std::size_t i : std::exchange(left, {})) {
    Sizes rest = sizes_of(entries[i].problem);
    for (std::size_t axis = 0; axis < max_axes; ++axis)
      rest[axis] = has_axis(axes, axis) ? 0 : rest[axis];
    by_rest.emplace_back(with_sizes(entries[i].problem, rest), i);
  }
  std::ranges::sort(by_rest);
  Members members;
  for (std::size_t i = 0; i < by_rest.size(); ++i) {
    members.push_back(by_rest[i].second);
    if (i + 1 < by_rest.size() && by_rest[i + 1].first == by_rest[i].first) continue;
    auto range =
        members.size() < values_worth_a_range ? std::nullopt : range_over(entries, members, axes);
    if (range) {
      found.push_back({std::move(*range), members});
    } else {
      left.insert(left.end(), members.begin(), members.end());
    }
    members.clear();
  }
}

}  // namespace

std::vector<Folded> fold(const std::vector<WorkloadEntry>& entries) {
  std::vector<Folded> found;
  Members left;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    if (entries[i].least) {
      found.push_back({entries[i], {i}});
    } else {
      left.push_back(i);
    }
  }
  for (const int differing : {1, 2}) {
    for (Axes axes = 1; axes < 1U << max_axes; ++axes) {
      if (std::popcount(axes) == differing) fold_along(axes, entries, left, found);
    }
  }
  for (const std::size_t i : left) found.push_back({entries[i], {i}});
  std::ranges::sort(found, {}, [](const Folded& folded) { return folded.members.front(); });
  return found;
}

}  // namespace clsweep
