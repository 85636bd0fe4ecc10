#include "cli/shared.hpp"
#include "os/clock.hpp"
#include "reports/listings.hpp"
#include "reports/table.hpp"
#include "tuner/sweep/sweep.hpp"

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
  for (const std::string& family : arguments.all("only")) options.only.insert(family);
  return options;
}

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
                      "for launches over 1 s on a GPU, raise --max-launch",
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

int run(const Arguments& arguments) {
  double start = now();
  os::catch_interrupts();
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
    const Workload workload = given.empty() ? starter_workload(local.device) : given;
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
      if (tuned.result) outcomes.add(tuned, *tuned.result);
    }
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
      problem_options({{"budget", "TIME", "for the whole command, on each device (default: 60s)"},
                       {"evals", "N", "at most this many new trials for each problem"},
                       strategy_option,
                       seed_option,
                       only_option,
                       jobs_option,
                       {"memory-limit", "SIZE",
                        "for each worker, apart from its test data (default: 1G to 4G)"},
                       {"max-launch", "TIME",
                        "skip configs that would run longer (default: 1s, and none on a CPU)"},
                       {"retry-failed", "", "try stored failures again"}}),
      run};
}

}  // namespace clsweep::cli
