#include "reports/dashboard/saved.hpp"

#include <fmt/core.h>

#include "db/range_ranking.hpp"
#include "db/summaries.hpp"
#include "os/clock.hpp"
#include "reports/dashboard/files.hpp"
#include "reports/dashboard/views.hpp"
#include "reports/wording.hpp"

namespace clsweep::dashboard {
namespace {

// Beside those of its lists and ranges, for each target. The file must stay small enough to send.
constexpr std::int64_t latest_saved = 2000;

// By their problems.
json::object problem_views(const Source& source, const std::vector<List>& lists,
                           const Workload& latest) {
  json::object views;
  const auto add = [&](const Range& range) {
    const std::string text = to_string(range);
    if (!views.contains(text)) views[text] = problem_view(source, range);
  };
  for (const List& list : lists) {
    for (const WorkloadEntry& entry : list.entries) add(entry.range());
  }
  for (const WorkloadEntry& entry : latest) add(entry.range());
  for (const Result& range : tuned_ranges(source.store, source.families, source.device)) {
    add(range.range());
    for (const Sizes& sizes : landmarks_of(range.range().box()))
      add(Range::of(range.range().at(sizes)));
  }
  return views;
}

json::object all_views(const Source& source, const std::vector<List>& lists) {
  auto latest = latest_problems(source.store, source.device.target, latest_saved + 1);
  const bool is_whole = std::ssize(latest) <= latest_saved;
  if (!is_whole) latest.pop_back();
  std::ranges::sort(latest);
  json::object workloads;
  for (const List& list : lists) workloads[list.name] = workload_view(source, list);
  return {{"device", device_view(source, lists)},
          {"workloads", std::move(workloads)},
          {"results", json::array(latest.begin(), latest.end())},
          {"whole", is_whole},
          {"problems", problem_views(source, lists, entries_of(latest))}};
}

void add_totals(Table& table, const json::value& device) {
  const JsonFields view(device);
  for (const json::value& workload : view.list("workloads")) {
    const JsonFields totals(workload);
    const auto count = [&](const char* name) { return std::to_string(totals.integer(name)); };
    const auto milliseconds = [&](const char* name) {
      return totals.has(name) ? figure(totals.number(name) / 1e3) : "-";
    };
    if (totals.flag("built_in") && totals.integer("tuned") + totals.integer("due") == 0) continue;
    table.add({view.text("target"), totals.text("title"), count("tuned"), count("due"),
               count("untuned"), milliseconds("default_us"), milliseconds("tuned_us")});
  }
}

}  // namespace

Document saved_document(const Store& store, const Families& families, std::vector<Device> targets,
                        const Workload& given, const std::string& title) {
  Document document{.title = "clsweep: dashboard"};
  Table table({"target", "workload", ">tuned", ">due", ">untuned", ">default ms", ">tuned ms"});
  store.transaction(sqlite::Access::read, [&] {
    if (targets.empty()) targets = store.targets();
    if (targets.empty())
      throw InputError("the database holds no results; run clsweep tune, or import some");
    json::object views;
    for (const Device& device : targets) {
      if (views.contains(device.target)) continue;
      const Source source = Source::of(store, families, device);
      std::vector<List> lists = all_lists(source);
      if (!given.empty())
        lists.insert(lists.begin(), {"given", title, "the problems that the report is for", given});
      const json::value& own = views[device.target] = all_views(source, lists);
      add_totals(table, own.at("device"));
      if (own.at("whole").as_bool()) continue;
      document.blocks.emplace_back(Paragraph{
          fmt::format("{} has more results than one file holds. It has pages for the {} tuned "
                      "last; name others as problems, or with --workload.",
                      device.target, latest_saved),
          true});
    }
    document.data = json::object{{"version", CLSWEEP_VERSION},
                                 {"at", unix_time()},
                                 {"targets", targets_view(store, families, targets, {})},
                                 {"views", std::move(views)}};
  });
  document.blocks.emplace_back(table);
  document.blocks.emplace_back(Paragraph{"For the pages themselves, add -o FILE.html."});
  document.records = table;
  document.page = page_holding(document.data);
  return document;
}

}  // namespace clsweep::dashboard
