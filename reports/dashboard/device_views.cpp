#include <fmt/core.h>

#include <sstream>

#include "db/coverage.hpp"
#include "db/range_ranking.hpp"
#include "db/summaries.hpp"
#include "device/identity.hpp"
#include "reports/dashboard/views.hpp"
#include "reports/listings.hpp"

namespace clsweep::dashboard {
namespace {

// The same model under another driver that was tuned later, and that may have taken its place.
json::value successor_of(const Device& device, const std::vector<Device>& devices,
                         std::map<std::string, Coverage>& coverage) {
  const Device* latest = &device;
  for (const Device& other : devices) {
    if (lasting_name(other) == lasting_name(device) &&
        other.implementation == device.implementation &&
        (other.driver != device.driver || other.driver_build != device.driver_build) &&
        coverage[other.target].last_tuned_at > coverage[latest->target].last_tuned_at) {
      latest = &other;
    }
  }
  return latest == &device ? nullptr : json::value(latest->target);
}

std::vector<Status> statuses_of(const Source& source, const Workload& entries) {
  std::vector<Status> statuses;
  for (const WorkloadEntry& entry : entries) statuses.push_back(status_of(source, entry));
  return statuses;
}

// Both totals are over the same problems, or their ratio would mean nothing.
json::object totals_of(const List& list, const std::vector<Status>& statuses) {
  std::int64_t timed = 0;
  double tuned_us = 0;
  double default_us = 0;
  for (const Status& status : statuses) {
    if (!status.tuned_us || !status.default_us) continue;
    ++timed;
    tuned_us += static_cast<double>(status.entry.count) * *status.tuned_us;
    default_us += static_cast<double>(status.entry.count) * *status.default_us;
  }
  json::object totals{{"name", list.name},
                      {"title", list.title},
                      {"description", list.description},
                      {"built_in", list.built_in},
                      {"timed", timed},
                      {"tuned_us", timed > 0 ? json::value(tuned_us) : nullptr},
                      {"default_us", timed > 0 ? json::value(default_us) : nullptr}};
  for (const State state : {State::tuned, State::due, State::untuned})
    totals[state_names[state]] = std::ranges::count(statuses, state, &Status::state);
  return totals;
}

std::vector<std::string> words_of(const std::string& search) {
  constexpr std::size_t most = 32;
  std::istringstream stream(lower_case(search));
  std::vector<std::string> words;
  for (std::string word; stream >> word;) words.push_back(word);
  if (words.size() > most) throw InputError(fmt::format("search for at most {} words", most));
  return words;
}

}  // namespace

json::array targets_view(const Store& store, const Families& families,
                         const std::vector<Device>& devices, const std::vector<Device>& local) {
  auto coverage = coverage_of(store, families);
  json::array all;
  std::set<std::string> listed;
  for (const Device& device : devices) {
    if (!listed.insert(device.target).second) continue;
    json::array ids;
    for (const Device& own : local) {
      if (own.target == device.target) ids.emplace_back(own.id);
    }
    const auto [tuned, stale, misses, last_tuned_at] = coverage[device.target];
    const bool may_be_gone = ids.empty() && last_tuned_at;
    all.emplace_back(json::object{
        {"target", device.target},
        {"name", device.name},
        {"implementation", device.implementation},
        {"driver", driver_text(device)},
        {"devices", ids},
        {"tuned", tuned},
        {"stale", stale},
        {"misses", misses},
        {"last_tuned_at", or_null(last_tuned_at)},
        {"successor", may_be_gone ? successor_of(device, devices, coverage) : nullptr}});
  }
  return all;
}

json::object device_view(const Source& source, const std::vector<List>& lists) {
  json::array workloads;
  for (const List& list : lists)
    workloads.emplace_back(totals_of(list, statuses_of(source, list.entries)));
  json::array ranges;
  for (const Result& range : tuned_ranges(source.store, source.families, source.device)) {
    ranges.emplace_back(json::object{
        {"problem", to_string(range.range())}, {"parts", range.parts.size()}, {"due", range.due}});
  }
  return {{"target", source.device.target},
          {"workloads", std::move(workloads)},
          {"ranges", std::move(ranges)}};
}

json::object workload_view(const Source& source, const List& list) {
  const auto statuses = statuses_of(source, list.entries);
  json::object view = totals_of(list, statuses);
  view["problems"] = to_json_array(statuses);
  return view;
}

json::object results_view(const Source& source, const std::string& search, const std::string& after,
                          std::int64_t limit) {
  auto problems =
      problems_containing(source.store, source.device.target, words_of(search), after, limit + 1);
  const bool has_more = std::ssize(problems) > limit;
  if (has_more) problems.pop_back();
  return {{"problems", to_json_array(statuses_of(source, entries_of(problems)))},
          {"next", has_more ? json::value(problems.back()) : nullptr}};
}

}  // namespace clsweep::dashboard
