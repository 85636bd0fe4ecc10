#include "cli/options/database.hpp"
#include "cli/options/devices.hpp"
#include "cli/options/families.hpp"
#include "cli/options/problems.hpp"
#include "cli/options/sweep.hpp"
#include "cli/output.hpp"
#include "cli/service/remote.hpp"
#include "cli/service/shard.hpp"
#include "db/exchange.hpp"
#include "db/ranking.hpp"
#include "os/clock.hpp"
#include "reports/listings.hpp"
#include "reports/table.hpp"

namespace clsweep::cli {
namespace {

// One line that is rewritten on a terminal, and a line now and then in a log.
class ProgressLine {
 public:
  explicit ProgressLine(double budget) : budget_(budget) {}

  void show(const SweepProgress& progress) {
    if (progress.seconds < next_) return;
    next_ = progress.seconds + (terminal_ ? 0.2 : std::max(2.0, budget_ / 12));
    clear();
    fmt::print(stderr,
               "{:.0f} of {:.0f} s: {} configs tried, {} failed, {:.2f} times the default speed{}",
               progress.seconds, budget_, progress.evaluated, progress.failed, progress.speed_up,
               terminal_ ? "" : "\n");
  }

  void clear() const {
    if (terminal_) fmt::print(stderr, "\r\033[K");
  }

 private:
  double budget_;
  double next_ = 1;
  bool terminal_ = os::stderr_is_terminal();
};

void require_an_offer(const Families& families, const Problem& problem, const Device& device) {
  if (!offers_for(families, problem, device).empty()) return;
  const Family& family = *families.front();
  throw InputError(fmt::format("the family {} declines {}: {}", family.name(), to_string(problem),
                               std::get<Declined>(family.offer(problem, device)).what()));
}

class Outcomes {
 public:
  void add(const TunedProblem& tuned, const Result& result) {
    const auto time = time_of(result);
    untuned_ += time ? 0 : 1;
    table_.add({result.device, to_string(tuned.entry),
                gflops_text(result.problem, tuned.default_us), gflops_text(result.problem, time),
                time && tuned.default_us ? fmt::format("{:.2f}x", *tuned.default_us / *time) : "-",
                result.choices.front().family, std::to_string(tuned.evaluated),
                std::to_string(tuned.failed)});
    auto& [before, after] = totals_[result.device];
    before.add(tuned.entry.count, tuned.default_us);
    after.add(tuned.entry.count, time);
    json::object object = to_json(result);
    object["count"] = tuned.entry.count;
    object["evaluated"] = tuned.evaluated;
    object["failed"] = tuned.failed;
    object["default_time_us"] = tuned.default_us ? json::value(*tuned.default_us) : nullptr;
    object["checking_seconds"] = tuned.checking_seconds;
    data_.emplace_back(std::move(object));
  }

  // Returns whether anything was tuned.
  [[nodiscard]] bool print_all(const Arguments& arguments) const {
    std::string text = table_.text();
    for (const auto& [device, total] : totals_) {
      text += fmt::format("Weighted total on {}: {} by default, {} tuned\n", device,
                          total.first.text(), total.second.text());
    }
    print(arguments, data_, text);
    if (untuned_ > 0) {
      warn(
          fmt::format("{} of {} problems have no tuned config yet. Run it again or raise --budget; "
                      "for long launches on a GPU, raise --max-launch",
                      untuned_, data_.size()));
    }
    return untuned_ < data_.size();
  }

 private:
  Table table_{{"device", "problem", ">default GFLOP/s", ">tuned GFLOP/s", ">speed-up", "family",
                ">tried", ">failed"}};
  std::map<std::string, std::pair<WeightedTotal, WeightedTotal>> totals_;
  json::array data_;
  std::size_t untuned_ = 0;
};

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

int run_tune(const Arguments& arguments) {
  os::catch_interrupts();
  const auto shard =
      arguments.has("shard") ? std::optional(Shard(*arguments.text("shard"))) : std::nullopt;
  const auto remote = push_destination(arguments);
  double start = now();
  const Workload given = without_repeats(given_problems(arguments));
  const Families families = chosen_families(arguments);
  SweepOptions options = sweep_options(arguments);
  const double budget = options.budget_seconds;
  const auto devices = chosen_devices(arguments, given);
  for (const LocalDevice& local : devices) {
    for (const WorkloadEntry& entry : given)
      require_an_offer(families, entry.problem, local.device);
  }
  Store store = Store::for_writing(database_path(arguments));

  Outcomes outcomes;
  bool failed = false;
  for (const LocalDevice& local : devices) {
    if (os::interrupted()) break;
    Workload workload = given.empty() ? starter_workload(local.device) : given;
    if (shard) workload = shard->part_of(std::move(workload));
    if (workload.empty()) {
      warn("there are more shards than problems, and this one has none");
      print(arguments, json::array(), "");
      return 0;
    }
    fmt::print(stderr, "Tuning {} problem{} on {} ({})\n", workload.size(),
               workload.size() == 1 ? "" : "s", local.device.id, local.device.name);
    ProgressLine line(budget);
    options.budget_seconds = budget - (now() - start);
    options.on_progress = [&](const SweepProgress& progress) { line.show(progress); };
    options.on_warning = [&](const std::string& message) {
      line.clear();
      warn(message);
    };
    const SweepSummary summary =
        sweep(local, workload, allowed_families(arguments), store, options);
    line.clear();
    if (!summary.failure.empty()) warn(summary.failure);
    failed = failed || !summary.failure.empty();
    for (const TunedProblem& tuned : summary.problems) {
      if (!tuned.result) continue;
      // With --only and a family of the user's own, that family's winner is what was asked for.
      const bool own = std::ranges::none_of(families, &Family::built_in);
      const auto result =
          own ? exact_result(store, families, local.device, to_string(tuned.entry.problem))
              : tuned.result;
      if (result) outcomes.add(tuned, *result);
      failed = failed || !result;
    }
    if (remote && !push(*remote, store, local.device.target)) failed = true;
    start = now();
  }
  const bool tuned_any = outcomes.print_all(arguments);
  if (given.empty()) {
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
           {"retry-failed", "", "try stored failures again"},
           {"shard", "I/N", "only the Ith of N parts of the problems, counted from 0 or from 1"},
           {"push", "URL", "send the device's records to this daemon at the end"}}),
      run_tune};
}

}  // namespace clsweep::cli
