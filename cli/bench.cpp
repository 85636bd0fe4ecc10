#include <benchmark/benchmark.h>

#include <list>

#include "cli/options/database.hpp"
#include "cli/options/devices.hpp"
#include "cli/options/families.hpp"
#include "cli/options/problems.hpp"
#include "cli/output.hpp"
#include "cli/progress.hpp"
#include "db/ranking.hpp"
#include "os/work_clock.hpp"
#include "reports/listings.hpp"
#include "reports/wording.hpp"
#include "worker/sampling.hpp"
#include "worker/worker.hpp"

namespace clsweep::cli {
namespace {

// In the place of Google Benchmark's own output. It counts the problems for a bar.
class ProgressReporter final : public benchmark::BenchmarkReporter {
 public:
  explicit ProgressReporter(std::size_t problems) : problems_(problems) {}

  bool ReportContext(const Context& /*context*/) override { return true; }
  void ReportRuns(const std::vector<Run>& runs) override {
    if (runs.empty()) return;
    timed_.insert(runs.front().run_name.function_name);
    const double share = static_cast<double>(timed_.size()) /
                         static_cast<double>(std::max(problems_, timed_.size()));
    bar_.show(share, (WorkClock::of_process().seconds() - start_) * (1 / share - 1),
              fmt::format("{} of {} timed", timed_.size(), problems_));
  }
  void Finalize() override { bar_.clear(); }

 private:
  std::size_t problems_;
  std::set<std::string> timed_;
  double start_ = WorkClock::of_process().seconds();
  ProgressBar bar_;
};

// A worker times batches of calls just as a sweep does, and Google Benchmark is handed those times.
struct Measurement {
  Worker* worker;
  std::int64_t count;
  Result result;
  std::vector<double> samples;
  std::string failure;
  // Set once: Google Benchmark aborts if repetitions differ in their number of calls.
  std::int64_t batch_calls = 0;

  void run(benchmark::State& state) {
    constexpr double samples_long = 10;
    const Choice& choice = result.choices.front();
    Request request{Action::time, dense_case(result.problem, choice.family, choice.config)};
    Report report = worker->ask(request);
    request.expected_us = report.timing.time_us;
    if (batch_calls == 0) batch_calls = calls_per_sample(request.expected_us / samples_long);
    request.calls = batch_calls;
    while (report.ok() && state.KeepRunningBatch(request.calls)) {
      report = worker->ask(request);
      if (report.ok()) samples.push_back(report.timing.time_us);
      state.SetIterationTime(report.timing.time_us * static_cast<double>(request.calls) / 1e6);
    }
    if (!report.ok()) state.SkipWithError((failure = to_string(report)).c_str());
    state.counters["FLOP/s"] = {flops(result.problem),
                                benchmark::Counter::kIsIterationInvariantRate};
    state.SetLabel(fmt::format("{} {}", choice.family, match_names[choice.match]));
  }

  [[nodiscard]] std::vector<std::string> row() const {
    const Choice& choice = result.choices.front();
    return {result.device,
            to_string(result.problem),
            std::to_string(count),
            figure(choice.timing->time_us),
            gflops_text(result.problem, time_of(result)),
            fmt::format("{:.0f}%", 100 * choice.timing->spread),
            choice.family,
            std::string(match_names[choice.match])};
  }
};

void initialize_benchmark(std::vector<std::string> flags) {
  static std::string program = "clsweep";  // the library keeps this pointer
  std::vector<char*> argv{program.data()};
  for (std::string& flag : flags) argv.push_back(flag.data());
  int argc = static_cast<int>(argv.size());
  benchmark::Initialize(&argc, argv.data());
  if (argc > 1) throw InputError(fmt::format("Google Benchmark has no flag {}", argv[1]));
}

int run_bench(const Arguments& arguments) {
  const Workload workload = with_ranges_sampled(required_problems(arguments));
  initialize_benchmark(arguments.benchmark_flags());
  const Store store = Store::for_reading(database_path(arguments));
  std::list<Worker> workers;
  std::list<Measurement> measurements;
  for (const LocalDevice& local : chosen_devices(arguments, workload)) {
    Worker& worker = workers.emplace_back(local, WorkerLimits());
    for (const WorkloadEntry& entry : workload) {
      Measurement& measurement = measurements.emplace_back(Measurement{
          &worker, entry.count,
          rank_or_default(store, chosen_families(arguments), local.device, entry.problem)});
      const std::string name = fmt::format("{}/{}", local.device.id, to_string(entry.problem));
      benchmark::RegisterBenchmark(
          name.c_str(), [&measurement](benchmark::State& state) { measurement.run(state); })
          ->UseManualTime()
          ->Unit(benchmark::kMicrosecond);
    }
  }
  const bool has_format = std::ranges::any_of(arguments.benchmark_flags(), [](const auto& flag) {
    return flag.starts_with("--benchmark_format");
  });
  const bool as_table = arguments.has("table") || (prints_to_terminal() && !has_format);
  ProgressReporter progress(measurements.size());
  benchmark::RunSpecifiedBenchmarks(as_table || arguments.has("json") ? &progress : nullptr);

  Table table(
      {"device", "problem", ">count", ">time us", ">GFLOP/s", ">spread", "family", "match"});
  table.may_drop({"count"});
  json::array data;
  std::map<std::string, WeightedTotal> totals;
  bool all_ok = true;
  for (Measurement& measurement : measurements) {
    if (!measurement.failure.empty()) {
      warn(fmt::format("{}: {}", to_string(measurement.result.problem), measurement.failure));
      all_ok = false;
    } else if (!measurement.samples.empty()) {
      measurement.result.choices.front().timing = summarize(measurement.samples);
      totals[measurement.result.device].add(measurement.count, time_of(measurement.result));
      data.emplace_back(to_json(measurement.result)).get_object()["count"] = measurement.count;
      table.add(measurement.row());
    }
  }
  print(arguments, data, as_table && !table.empty() ? fitted(table) : "");
  // Google Benchmark's own JSON or CSV must stay whole.
  const bool for_people = !arguments.has("json") && (as_table || !has_format);
  for (const auto& [device, total] : totals)
    fmt::print(for_people ? stdout : stderr, "Weighted total on {}: {}\n", device, total.text());
  return all_ok ? 0 : 1;
}

}  // namespace

Command bench_command() {
  return {"bench",
          "PROBLEM...",
          "Time the chosen configs again.",
          "--workload gemm --benchmark_repetitions=5",
          problem_options(
              {only_option,
               {"table", "", "print the table into a pipe too, in the place of Google Benchmark's"},
               {"benchmark_*", "", "passed to Google Benchmark, such as --benchmark_format=csv"}}),
          run_bench};
}

}  // namespace clsweep::cli
