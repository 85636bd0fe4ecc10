#include "cli/options/database.hpp"
#include "cli/options/devices.hpp"
#include "cli/options/families.hpp"
#include "cli/options/problems.hpp"
#include "cli/options/sweep.hpp"
#include "cli/output.hpp"
#include "cli/progress.hpp"
#include "cli/service/remote.hpp"
#include "cli/service/shard.hpp"
#include "cli/tune_output.hpp"
#include "db/exchange.hpp"
#include "db/range_ranking.hpp"
#include "db/ranking.hpp"

namespace clsweep::cli {
namespace {

void require_an_offer(const Families& families, const Problem& problem, const Device& device) {
  // From the end, where the last resorts are. Their spaces are the quickest to make.
  const auto offers = [&](const auto& family) {
    return std::holds_alternative<Offer>(family->offer(problem, device));
  };
  if (std::any_of(families.rbegin(), families.rend(), offers)) return;
  const Family& family = *families.front();
  throw InputError(fmt::format("the family {} declines {}: {}", family.name(), to_string(problem),
                               std::get<Declined>(family.offer(problem, device)).what()));
}

// Adds those whose kernels have changed since they were tuned.
Workload with_due_problems(Workload workload, const Store& store, const Families& families,
                           const Device& device) {
  for (const Result& result : all_results(store, families, device)) {
    if (result.due) workload.push_back({result.problem});
  }
  for (const Result& result : tuned_ranges(store, families, device)) {
    if (result.due) workload.push_back(WorkloadEntry::of(result.range()));
  }
  return without_repeats(workload);
}

// The daemon that --push names. One that is down now may be back by the end, so that only warns.
std::optional<Remote> push_destination(const Arguments& arguments) {
  const auto url = arguments.text("push");
  if (!url) return std::nullopt;
  Remote remote(*url, own_families(arguments));
  try {
    remote.probe();
  } catch (const InputError&) {
    throw;
  } catch (const std::runtime_error& error) {
    warn(fmt::format("{}. Tuning goes on, and the push is tried at the end", error.what()));
  }
  return remote;
}

// Returns whether it worked.
bool push(const Remote& remote, const Store& store, const std::string& target) try {
  fmt::print(stderr, "The daemon added or updated {}\n",
             to_string(remote.push(store, {.target = target})));
  return true;
} catch (const std::runtime_error& error) {
  warn(fmt::format("{}. The results are in the database; send them with clsweep push",
                   error.what()));
  return false;
}

// Returns whether the sweep went well.
bool add_outcomes(const SweepSummary& summary, const Store& store, const Families& families,
                  const Device& device, TuneOutcomes& outcomes) {
  if (!summary.failure.empty()) warn(summary.failure);
  bool failed = !summary.failure.empty();
  const bool own = std::ranges::none_of(families, &Family::built_in);
  for (const TunedProblem& tuned : summary.folded) outcomes.add_folded(tuned);
  for (const TunedProblem& tuned : summary.problems) {
    if (!tuned.looked_up) outcomes.add_unreached(tuned.entry, device);
    if (!tuned.result) continue;
    // With --only and a family of the user's own, that family's winner is what was asked for.
    const auto result =
        own ? exact_result(store, families, device, to_string(tuned.entry.problem)) : tuned.result;
    if (result) outcomes.add(tuned, *result);
    failed = failed || !result;
  }
  return !failed;
}

int run_tune(const Arguments& arguments) {
  os::catch_interrupts();
  const auto shard =
      arguments.has("shard") ? std::optional(Shard(*arguments.text("shard"))) : std::nullopt;
  const auto remote = push_destination(arguments);
  double start = WorkClock::of_process().seconds();
  const Workload given = without_repeats(given_problems(arguments));
  const Families families = chosen_families(arguments);
  SweepOptions options = sweep_options(arguments);
  const double budget = options.budget_seconds;
  const auto devices = chosen_devices(arguments, given);
  for (const LocalDevice& local : devices) {
    for (const WorkloadEntry& entry : given)
      require_an_offer(families, entry.problem, local.device);
  }
  // A range is for libclsweep, which cannot run a family of the user's own.
  const bool own = std::ranges::none_of(families, &Family::built_in);
  if (own && std::ranges::any_of(given, [](const auto& entry) { return entry.least.has_value(); }))
    throw InputError(
        "only built-in families serve a range; name the sizes for your own one by one");
  options.may_fold = !arguments.has("no-fold") && arguments.all("family").empty();
  if (arguments.has("evals") || arguments.has("family"))
    warn_of_idle(arguments, {"no-fold"}, "nothing is folded with --evals or --family");
  Store store = Store::for_writing(database_path(arguments));

  TuneOutcomes outcomes(arguments);
  const bool starts = given.empty() && !arguments.has("due");
  bool any_work = false;
  bool failed = false;
  for (const LocalDevice& local : devices) {
    if (os::interrupted()) break;
    Workload workload = starts ? starter_workload(local.device) : given;
    if (arguments.has("due"))
      workload = with_due_problems(std::move(workload), store, families, local.device);
    if (workload.empty()) {
      warn(fmt::format("nothing is due on {}", local.device.id));
      continue;
    }
    any_work = true;
    if (shard) workload = shard->part_of(std::move(workload));
    if (workload.empty()) {
      warn("there are more shards than problems, and this one has none");
      print(arguments, json::array(), "");
      return 0;
    }
    fmt::print(stderr, "Tuning {} problem{} on {} ({})\n", workload.size(),
               workload.size() == 1 ? "" : "s", local.device.id, local.device.name);
    options.budget_seconds = budget - (WorkClock::of_process().seconds() - start);
    const SweepSummary summary = sweep(local, workload, allowed_families(arguments), store,
                                       SweepDisplay(options, budget).options());
    if (!add_outcomes(summary, store, families, local.device, outcomes)) failed = true;
    if (remote && !push(*remote, store, local.device.target)) failed = true;
    start = WorkClock::of_process().seconds();
  }
  if (!any_work && !os::interrupted()) {
    print(arguments, json::array(), "");
    return 0;
  }
  const bool tuned_any = outcomes.print_all();
  if (starts) {
    const auto database = arguments.text("db");
    fmt::print(
        arguments.has("json") ? stderr : stdout,
        "\nNext, tune a shape of your own:\n  clsweep tune 'gemm m=512 n=3072 k=768 tb=1'{}\n",
        database ? " --db FILE" : "");
  }
  return failed || !tuned_any ? 1 : 0;
}

}  // namespace

Command tune_command() {
  return {
      "tune",
      "[PROBLEM...]",
      "Find and store the fastest configs; with no problem, for a few common shapes.",
      "'gemm m=512 n=3072 k=768 type=f16 tb=1' --budget 30s",
      problem_options(
          {{"budget", "TIME", "for the whole command, on each device (default: 60s)"},
           evals_option,
           strategy_option,
           seed_option,
           only_option,
           jobs_option,
           memory_limit_option,
           max_launch_option,
           {"due", "", "add the problems whose kernels have changed since they were tuned"},
           {"no-fold", "", "tune each problem singly, even if they are too many for the budget"},
           {"retry-failed", "", "try stored failures again"},
           {"shard", "I/N", "only the Ith of N parts of the problems, counted from 0 or from 1"},
           {"push", "URL", "send the device's records to this daemon at the end"}}),
      run_tune};
}

}  // namespace clsweep::cli
