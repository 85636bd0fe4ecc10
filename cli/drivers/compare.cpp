#include "compare/compare.hpp"

#include <fmt/core.h>

#include "cli/drivers/commands.hpp"
#include "cli/drivers/destination.hpp"
#include "cli/options/database.hpp"
#include "cli/options/devices.hpp"
#include "cli/options/families.hpp"
#include "cli/options/problems.hpp"
#include "cli/options/sweep.hpp"
#include "cli/output.hpp"
#include "cli/progress.hpp"
#include "compare/baseline.hpp"
#include "db/export_reader.hpp"
#include "os/paths.hpp"
#include "reports/comparison.hpp"
#include "workloads/input_file.hpp"

namespace clsweep::cli {
namespace {

std::vector<LocalDevice> sides_to_compare(const Arguments& arguments) {
  const Installation installation = discover_and_warn(arguments);
  std::vector<LocalDevice> sides;
  for (const std::string& selector : arguments.all("device"))
    std::ranges::move(installation.select(selector), std::back_inserter(sides));
  if (sides.size() > 1) return sides;
  const Device chosen = (sides.empty() ? installation.select("") : sides).front().device;
  sides = same_hardware(installation, chosen);
  // A layer that is named is set against the native driver alone.
  if (arguments.has("device") && chosen.id != sides.front().device.id)
    return {sides.front(), installation.select(chosen.id).front()};
  if (sides.size() > 1) return sides;
  throw InputError(
      fmt::format("no other implementation has {} ({}). Name any two with --device, add a driver "
                  "with --icd, or see clsweep doctor",
                  chosen.id, chosen.name));
}

int check_baseline(const Arguments& arguments, const Destination& destination) {
  constexpr std::int64_t usual_tolerance = 10;
  const std::string path = *arguments.text("baseline");
  InputFile file(path_of(path), max_export_bytes);
  const Export baseline = read_brief_export(path, [&] { return file.read(); });
  const Workload workload = with_ranges_sampled(given_problems(arguments));
  const double tolerance =
      static_cast<double>(arguments.integer("tolerance", 0, 10'000).value_or(usual_tolerance)) /
      100;
  const auto devices = chosen_devices(arguments, {});
  if (devices.size() > 1) throw InputError("--baseline checks one device at a time");
  warn_of_idle(arguments, {"budget", "evals", "no-tune"}, "--baseline tunes nothing");
  const Comparison comparison =
      rerun_baseline(baseline, devices.front(), workload, chosen_families(arguments),
                     sweep_options(arguments), tolerance);
  destination.write(comparison_document({comparison}));
  return std::ranges::any_of(comparison.problems,
                             [&](const auto& row) { return comparison.has_regressed(row); })
             ? 1
             : 0;
}

int run_compare(const Arguments& arguments) {
  os::catch_interrupts();
  const Destination destination(arguments);
  if (arguments.has("baseline")) return check_baseline(arguments, destination);
  if (arguments.has("tolerance")) throw InputError("--tolerance needs --baseline");
  Workload workload = without_repeats(given_problems(arguments));
  const Families families = chosen_families(arguments);
  SweepOptions options = sweep_options(arguments);
  options.on_warning = warn;
  options.may_fold = arguments.all("family").empty();
  const auto sides = sides_to_compare(arguments);
  if (arguments.has("no-tune")) warn_of_idle(arguments, {"budget", "evals"}, "--no-tune is given");
  if (workload.empty()) workload = starter_workload(sides.front().device);
  warn_of_idle_forbid(arguments, workload, Installation{sides}.devices());
  Store store = Store::for_writing(database_path(arguments));

  for (const LocalDevice& local : sides) {
    const Workload missing = untuned_part(workload, store, families, local.device);
    if (missing.empty() || arguments.has("no-tune")) continue;
    fmt::print(stderr, "Tuning {} of the problems on {} ({}), for up to {:.0f} s\n", missing.size(),
               local.device.id, local.device.name, options.budget_seconds);
    const SweepSummary summary =
        sweep(local, missing, allowed_families(arguments), store, SweepDisplay(options).options());
    if (os::interrupted()) throw std::runtime_error(summary.failure);
    if (!summary.failure.empty()) warn(summary.failure);
  }
  fmt::print(stderr, "Measuring {} sides in alternation\n", sides.size());
  const auto comparisons =
      compare(sides, without_repeats(with_ranges_sampled(workload)), families, store, options);
  destination.write(comparison_document(comparisons));
  return std::ranges::all_of(comparisons,
                             [](const Comparison& pair) { return totals_of(pair).problems > 0; })
             ? 0
             : 1;
}

}  // namespace

Command compare_command() {
  return {"compare",
          "[PROBLEM...]",
          "Tune what is missing, then measure implementations side by side. --device may repeat.",
          "--workload resnet18 -o report.html",
          problem_options(
              {report_format_option,
               report_output_option,
               {"budget", "TIME", "for tuning what is missing, on each device (default: 60s)"},
               {"no-tune", "", "measure what would be served now"},
               {"baseline", "FILE", "run this export's configs again, and fail on a regression"},
               {"tolerance", "PERCENT", "the least slowdown that fails a baseline (default: 10)"},
               evals_option,
               only_option,
               jobs_option,
               memory_limit_option,
               max_launch_option}),
          run_compare};
}

}  // namespace clsweep::cli
