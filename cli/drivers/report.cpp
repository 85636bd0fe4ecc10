#include "cli/drivers/commands.hpp"
#include "cli/drivers/destination.hpp"
#include "cli/options/database.hpp"
#include "cli/options/families.hpp"
#include "cli/options/problems.hpp"
#include "cli/output.hpp"
#include "db/intake.hpp"
#include "os/paths.hpp"
#include "reports/comparison.hpp"
#include "reports/dashboard/saved.hpp"
#include "reports/stored.hpp"
#include "reports/survey.hpp"
#include "workloads/input_file.hpp"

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

Document report_of(const Arguments& arguments, const Store& store, const Workload& problems) {
  return arguments.has("dashboard")
             ? dashboard_for(arguments, store, problems)
             : document_for(arguments, store, without_repeats(with_ranges_sampled(problems)));
}

// Problems have keys, so a lone operand with none can only be meant as a file.
bool names_a_file(const Arguments& arguments) {
  if (arguments.operands().size() != 1) return false;
  const std::string& operand = arguments.operands().front();
  std::error_code no_such_name;
  return fs::is_regular_file(path_of(operand), no_such_name) ||
         (!contains(operand, "=") && contains(operand, ".json"));
}

Document report_of_file(const Arguments& arguments) {
  constexpr std::size_t max_bytes = 64 << 20;
  const std::string& name = arguments.operands().front();
  const std::string text = read_input_file(path_of(name), max_bytes);
  Store store = Store::empty();
  Intake intake(store, built_in_families());
  std::optional<Survey> survey;
  try {
    const json::value document = parse_json(text);
    intake.add_all(export_from(document));
    if (JsonFields(document).has(survey_field)) survey = survey_from(document.at(survey_field));
  } catch (const InputError& error) {
    throw InputError(
        fmt::format("{}: {}. For a list of problems, use --workload {}", name, error.what(), name));
  }
  if (intake.finish().set_aside > 0) warn(intake.note_on_set_aside());
  warn_of_idle(arguments, {"db"}, "the results are those of the file");
  const Workload problems = load_workloads(arguments, arguments.all("workload"));
  if (!survey || arguments.has("dashboard")) return report_of(arguments, store, problems);
  // Its winners are in its own tables. With no comparison, two targets still have those to compare.
  const bool has_more = !store.comparisons({}).empty() ||
                        (store.targets().size() > 1 && !store.winners({}).empty()) ||
                        arguments.has("history");
  return survey_document(
      *survey, has_more ? std::optional(report_of(arguments, store, problems)) : std::nullopt);
}

int run_report(const Arguments& arguments) {
  const Destination destination(arguments);
  own_families(arguments);  // Records need no family, but a bad file is still named.
  if (names_a_file(arguments)) {
    destination.write(report_of_file(arguments));
  } else {
    const Workload problems = given_problems(arguments);
    destination.write(report_of(arguments, Store::for_reading(database_path(arguments)), problems));
  }
  return 0;
}

}  // namespace

Command report_command() {
  return {
      "report",
      "[PROBLEM...|FILE]",
      "Render stored results or a survey's file: the last comparison, two targets, or a history.",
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
