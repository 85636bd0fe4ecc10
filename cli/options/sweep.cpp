#include "cli/options/sweep.hpp"

#include "cli/options/devices.hpp"
#include "cli/options/families.hpp"

namespace clsweep::cli {

SweepOptions sweep_options(const Arguments& arguments) {
  SweepOptions options;
  options.budget_seconds = arguments.seconds("budget").value_or(options.budget_seconds);
  options.evaluations = arguments.integer("evals", 1).value_or(options.evaluations);
  options.strategy = arguments.choice("strategy", strategy_names);
  options.seed = arguments.integer("seed", 0).value_or(1);
  options.jobs = jobs(arguments);
  options.memory_bytes = arguments.bytes("memory-limit");
  options.max_launch_seconds = arguments.seconds("max-launch");
  options.retry_failed = arguments.has("retry-failed");
  chosen_families(arguments);  // Refuses a name that no family has.
  for (const std::string& family : arguments.all("only")) options.only.insert(family);
  return options;
}

}  // namespace clsweep::cli
