#include "cli/options/database.hpp"
#include "cli/options/devices.hpp"
#include "cli/options/families.hpp"
#include "cli/options/sweep.hpp"
#include "cli/output.hpp"
#include "cli/progress.hpp"
#include "cli/service/commands.hpp"
#include "cli/service/remote.hpp"
#include "db/exchange.hpp"
#include "wire/misses.hpp"

namespace clsweep::cli {
namespace {

struct Round {
  std::int64_t claimed = 0;
  std::int64_t tuned = 0;
  Counts pushed;
  Counts pulled;
  bool failed = false;
};

void tune(const LocalDevice& local, const Workload& workload, Store& store,
          const SweepOptions& options, Round& round) {
  fmt::print(stderr, "Tuning {} of the misses on {} ({})\n", workload.size(), local.device.id,
             local.device.name);
  const SweepSummary summary = sweep(local, workload, with_built_in(local.own_families), store,
                                     SweepDisplay(options).options());
  if (!summary.failure.empty()) warn(summary.failure);
  round.failed = round.failed || !summary.failure.empty();
  round.tuned += std::ranges::count_if(summary.problems, [](const TunedProblem& problem) {
    return problem.result && problem.result->is_tuned();
  });
}

int run_sync(const Arguments& arguments) {
  os::catch_interrupts();
  const Remote remote(arguments);
  const SweepOptions options = sweep_options(arguments);
  const std::int64_t limit = arguments.integer("misses", 1, max_misses_in_a_report).value_or(4);
  const double lease = std::min(2 * options.budget_seconds + 60, 86400.0);
  const auto devices =
      discover_and_warn(arguments).select(arguments.text("device").value_or("all"));
  Store store = Store::for_writing(database_path(arguments));

  Round round;
  for (const LocalDevice& local : devices) {
    if (os::interrupted()) break;
    const Filter own{.target = local.device.target, .only_failed_trials = true};
    const Workload workload = remote.claim(local.device.target, limit, lease);
    round.claimed += std::ssize(workload);
    // First too, so that a config that crashed an identical machine is not tried on this one.
    round.pulled += remote.pull(store, own);
    if (!workload.empty()) tune(local, workload, store, options, round);
    round.pushed += remote.push(store, own);
    if (!workload.empty() && !os::interrupted()) round.pulled += remote.pull(store, own);
  }
  print(arguments,
        json::object{{"claimed", round.claimed},
                     {"tuned", round.tuned},
                     {"pushed", to_json(round.pushed)},
                     {"pulled", to_json(round.pulled)}},
        fmt::format("Tuned {} of {} claimed misses\nPushed {}\nPulled {}\n", round.tuned,
                    round.claimed, to_string(round.pushed), to_string(round.pulled)));
  return round.failed || os::interrupted() ? 1 : 0;
}

}  // namespace

Command sync_command() {
  return {"sync",
          "URL",
          "Tune a daemon's misses for this machine, push winners and failures, and pull.",
          "http://tuner:8737 --budget 5m",
          {database_option,
           {"device", "DEVICE", "an id, an index or part of a name (default: all)"},
           {"budget", "TIME", "for tuning, on each device (default: 60s)"},
           {"misses", "N", "claim at most this many for each device (default: 4)"},
           evals_option,
           icd_option,
           family_option,
           only_option,
           jobs_option,
           memory_limit_option,
           max_launch_option},
          run_sync};
}

}  // namespace clsweep::cli
