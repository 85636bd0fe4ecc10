#include "cli/drivers/commands.hpp"
#include "cli/drivers/destination.hpp"
#include "cli/options/database.hpp"
#include "cli/options/families.hpp"
#include "cli/options/problems.hpp"
#include "os/paths.hpp"
#include "reports/comparison.hpp"
#include "reports/dashboard/saved.hpp"
#include "reports/stored.hpp"

namespace clsweep::cli {
namespace {

std::vector<Device> named_targets(const Arguments& arguments, const Store& store) {
  std::vector<Device> targets;
  for (const std::string& selector : arguments.all("device")) {
    if (lower_case(selector) != "all") targets.push_back(select_target(store, selector));
  }
  return targets;
}

Document dashboard_for(const Arguments& arguments, const Store& store, const Workload& problems) {
  if (arguments.has("history"))
    throw InputError("--dashboard shows each problem's history itself; leave out --history");
  // The file is for others to read, so it names no folder.
  std::string title;
  for (const std::string& source : arguments.all("workload"))
    title += (title.empty() ? "" : ", ") + path_of(source).filename().string();
  return dashboard::saved_document(store, with_built_in(own_families(arguments)),
                                   named_targets(arguments, store), without_repeats(problems),
                                   title.empty() ? "Chosen problems" : title);
}

Document document_for(const Arguments& arguments, const Store& store, Workload problems) {
  std::vector<Device> targets = named_targets(arguments, store);
  if (targets.empty() && !arguments.has("history")) {
    if (const auto last = latest_comparisons(store, problems); !last.empty())
      return comparison_document(last);
  }
  const bool named = !targets.empty();
  if (!named) targets = store.targets();
  if (arguments.has("history") || targets.size() < 2 || (!named && targets.size() > 2))
    return history_document(store, targets, problems);
  if (!named) std::ranges::stable_sort(targets, {}, &Device::layered);

  // Several comparisons share their charts, and so their problems.
  if (problems.empty() && targets.size() > 2) {
    for (const auto& row : stored_comparison(store, {targets[0], targets[1]}, {}).problems)
      problems.push_back({row.problem, row.count, row.name});
  }
  std::vector<Comparison> comparisons;
  for (const Device& other : std::span(targets).subspan(1)) {
    comparisons.push_back(stored_comparison(store, {targets[0], other}, problems));
    if (comparisons.front().problems.empty()) throw InputError("nothing is tuned on those targets");
  }
  return comparison_document(comparisons);
}

int run_report(const Arguments& arguments) {
  const Destination destination(arguments);
  own_families(arguments);  // Records need no family, but a bad file is still named.
  const Workload problems = given_problems(arguments);
  const Store store = Store::for_reading(database_path(arguments));
  destination.write(
      arguments.has("dashboard")
          ? dashboard_for(arguments, store, problems)
          : document_for(arguments, store, without_repeats(with_ranges_sampled(problems))));
  return 0;
}

}  // namespace

Command report_command() {
  return {
      "report",
      "[PROBLEM...]",
      "Render stored results, with no device: the last comparison, two targets, or a history.",
      "--device 24.3.4 --device 25.0.1 --format md",
      {workload_option,
       batch_option,
       dimension_option,
       training_option,
       family_option,
       database_option,
       {"device", "TARGET", "a stored target, label, driver version or part of a name; may repeat"},
       {"history", "", "each problem's winner on every target, driver after driver"},
       {"dashboard", "", "the dashboard's pages as one file; give -o FILE.html"},
       report_format_option,
       report_output_option},
      run_report};
}

}  // namespace clsweep::cli
