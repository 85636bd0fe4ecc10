#include "reports/dashboard/lists.hpp"

#include <fmt/core.h>

#include "db/coverage.hpp"
#include "db/misses.hpp"
#include "db/range_ranking.hpp"
#include "db/summaries.hpp"
#include "db/winner_index.hpp"

namespace clsweep::dashboard {
namespace {

constexpr std::int64_t list_length = 100;

Workload latest_entries(const Source& source) {
  return entries_of(latest_problems(source.store, source.device.target, list_length));
}

Workload due_entries(const Source& source) {
  const auto& [store, families, device] = source;
  Workload entries;
  for (const Result& range : tuned_ranges(store, families, device)) {
    if (range.due && std::ssize(entries) < list_length)
      entries.push_back(WorkloadEntry::of(range.range()));
  }
  const std::int64_t room = list_length - std::ssize(entries);
  std::ranges::move(entries_of(stale_problems(store, families, device.target, room)),
                    std::back_inserter(entries));
  return entries;
}

Workload missed_entries(const Source& source) {
  Workload entries;
  for (const StoredMiss& miss : list_misses(source.store, source.device.target, list_length)) {
    // A job takes no larger count.
    if (const auto problem = known_problem(miss.problem))
      entries.push_back({*problem, std::min(miss.calls, max_elements)});
  }
  return entries;
}

struct StoredList {
  const char* name;
  const char* title;
  const char* description;
  Workload (*entries)(const Source&);

  [[nodiscard]] List of(const Source& source) const {
    return {name, title, fmt::format("{}, up to {}", description, list_length), entries(source)};
  }
};

constexpr auto stored_lists = std::to_array<StoredList>({
    {"latest", "Tuned last", "the problems that got a winner last", latest_entries},
    {"due", "Due", "problems whose kernels have changed since they were tuned", due_entries},
    {"missed", "Missed", "the costliest problems that applications ran untuned", missed_entries},
});

List built_in_list(const BuiltInWorkload& workload, std::optional<std::int64_t> batch,
                   bool training) {
  const std::string name(workload.name);
  const Workload entries = load_workload(name, batch);
  return {name, name, std::string(workload.description),
          without_repeats(training ? with_backward_passes(entries) : entries), true};
}

}  // namespace

Workload entries_of(const std::vector<std::string>& problems) {
  Workload entries;
  for (const std::string& text : problems) {
    if (const auto problem = known_problem(text)) entries.push_back({*problem});
  }
  return entries;
}

List list_named(const Source& source, const std::string& name, std::optional<std::int64_t> batch,
                bool training) {
  for (const BuiltInWorkload& workload : built_in_workloads()) {
    if (workload.name == name) return built_in_list(workload, batch, training);
  }
  for (const StoredList& list : stored_lists) {
    if (list.name != name) continue;
    if (batch || training) throw InputError("'batch' and 'training' are for built-in workloads");
    return list.of(source);
  }
  throw InputError(fmt::format(
      "there is no workload '{:.100}'; name a built-in one, or latest, due or missed", name));
}

std::vector<List> all_lists(const Source& source) {
  std::vector<List> lists;
  for (const BuiltInWorkload& workload : built_in_workloads())
    lists.push_back(built_in_list(workload, std::nullopt, false));
  for (const StoredList& list : stored_lists) lists.push_back(list.of(source));
  std::erase_if(lists, [](const List& list) { return list.entries.empty(); });
  return lists;
}

}  // namespace clsweep::dashboard
