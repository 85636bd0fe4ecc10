#include "cli/options/devices.hpp"
#include "cli/options/families.hpp"
#include "cli/options/sweep.hpp"
#include "cli/output.hpp"
#include "reports/table.hpp"
#include "worker/conformance.hpp"
#include "worker/pool.hpp"

namespace clsweep::cli {
namespace {

json::object failure_record(const ConformanceResult& result) {
  return {{"seed", result.seed},
          {"case", to_string(result.subject)},
          {"config", to_json(result.subject.config)},
          {"message", to_string(result.report)}};
}

int run_conform(const Arguments& arguments) {
  ConformanceSettings settings;
  settings.first_seed = arguments.integer("seed", 0).value_or(1);
  settings.cases = arguments.integer("cases", 1, 100'000).value_or(settings.cases);
  settings.max_size = arguments.integer("max-size", 1, 4096).value_or(settings.max_size);
  const Families families = chosen_families(arguments);
  std::string family_options;
  for (const std::string& file : arguments.all("family"))
    family_options += fmt::format(" --family \"{}\"", file);
  Table table({"device", "family", ">passed", ">failed", "declined"});
  json::array data;
  bool all_ok = true;
  bool any_ran = false;
  for (const LocalDevice& local : chosen_devices(arguments, {})) {
    settings.jobs = jobs(arguments).value_or(default_jobs(local.device));
    for (const auto& family : families) {
      std::vector<ConformanceResult> results;
      std::string declined;
      try {
        results = run_conformance(local, *family, settings);
      } catch (const Declined& reason) {
        declined = reason.what();
      }
      json::array failures;
      for (const ConformanceResult& result : results) {
        if (result.report.ok()) continue;
        failures.emplace_back(failure_record(result));
        warn(fmt::format(
            "{}\n  {}\n  {}\n  again: clsweep conform{} --device {} --only {} --max-size {} --seed "
            "{} --cases 1",
            to_string(result.subject), to_string(result.subject.config), to_string(result.report),
            family_options, local.device.id, family->name(), settings.max_size, result.seed));
      }
      const std::size_t passed = results.size() - failures.size();
      any_ran = any_ran || !results.empty();
      all_ok = all_ok && failures.empty();
      table.add({local.device.id, family->name(), std::to_string(passed),
                 std::to_string(failures.size()), declined});
      data.emplace_back(
          json::object{{"device", local.device.id},
                       {"family", family->name()},
                       {"passed", passed},
                       {"failures", failures},
                       {"declined", declined.empty() ? json::value() : json::value(declined)}});
    }
  }
  print(arguments, data, fitted(table));
  if (!any_ran) warn("nothing was run: every family that was asked for declines the device");
  return all_ok && any_ran ? 0 : 1;
}

}  // namespace

Command conform_command() {
  return {"conform",
          "",
          "Test every kernel family on seeded random problems, configs and calls.",
          "--device all --cases 100",
          {device_option,
           icd_option,
           family_option,
           only_option,
           seed_option,
           jobs_option,
           {"cases", "N", "for each family (default: 20)"},
           {"max-size", "N", "of m and n; other sizes follow it (default: 300)"}},
          run_conform};
}

}  // namespace clsweep::cli
