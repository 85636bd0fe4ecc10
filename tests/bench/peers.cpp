// Times libclsweep beside the peers that are installed, and prints a Markdown table.
// Usage: clsweep-peers WORKLOAD [DEVICE]
// One whose output is wrong is named, and is timed only if TIME_WRONG_PEERS is set.
// CLBLAST_TUNED may name a folder that holds the results of CLBlast's tuners.
#include <fmt/core.h>

#include <cmath>
#include <thread>

#include "device/opencl/discovery.hpp"
#include "os/clock.hpp"
#include "os/system.hpp"
#include "reports/listings.hpp"
#include "tests/bench/contender.hpp"
#include "worker/requests.hpp"
#include "worker/sampling.hpp"
#include "workloads/workloads.hpp"

namespace clsweep::bench {
namespace {

// The wall-clock time of back-to-back calls.
double microseconds_per_call(const Prepared& prepared, std::int64_t calls) {
  const double start = now();
  for (std::int64_t i = 0; i < calls; ++i) prepared.call();
  prepared.wait();
  return (now() - start) * 1e6 / static_cast<double>(calls);
}

constexpr int rounds = 5;
constexpr double sample_us = 15'000;

using Times = std::map<std::string, double>;  // by contender

// Ours come first.
std::vector<Contender> contenders_for([[maybe_unused]] const Device& device,
                                      cl_command_queue queue) {
  std::vector<Contender> all{clsweep_contender(queue, true), clsweep_contender(queue, false)};
#ifdef WITH_CLBLAST
  all.push_back(clblast_contender(queue));
  if (const auto folder = os::environment("CLBLAST_TUNED"))
    all.push_back(clblast_contender(queue, folder));
#endif
#ifdef WITH_OPENBLAS
  if (device.type == DeviceType::cpu) all.push_back(openblas_contender());
#endif
#ifdef WITH_ONEDNN
  if (device.type == DeviceType::cpu) all.push_back(onednn_contender());
#endif
#ifdef WITH_CUBLAS
  if (contains(device.name, "NVIDIA")) all.push_back(cublas_contender());
#endif
#ifdef WITH_DLPRIMITIVES
  if (device.type != DeviceType::cpu) all.push_back(dlprimitives_contender(queue));
#endif
#ifdef WITH_CUDNN
  if (contains(device.name, "NVIDIA")) all.push_back(cudnn_contender());
#endif
  return all;
}

Ways ways_of(const Contender& contender, const Problem& problem, const Reference& reference) {
  if (const auto* gemm = std::get_if<Gemm>(&problem))
    return contender.gemm ? contender.gemm(*gemm, reference) : Ways();
  return contender.conv ? contender.conv(std::get<Conv>(problem), reference) : Ways();
}

// The fastest way whose output is right. A peer may use Winograd's algorithm too.
std::optional<Prepared> best_way(const Contender& contender, const Problem& problem,
                                 const Reference& reference) {
  const Ways ways = ways_of(contender, problem, reference);
  std::multimap<double, Prepared> by_time;
  for (const Prepared& way : ways) {
    microseconds_per_call(way, 1);
    const double once = ways.size() == 1 ? 0 : microseconds_per_call(way, 1);
    const auto sample = [&] { return microseconds_per_call(way, calls_per_sample(once / 2)); };
    by_time.emplace(once == 0 || once > sample_us ? once : std::min(sample(), sample()), way);
  }
  for (const auto& [time, way] : by_time) {
    microseconds_per_call(way, 1);
    const auto fault = reference.judge(way.output(), false).fault;
    if (fault.empty()) return way;
    fmt::print(stderr, "{} is wrong on {} in {:.0f} us: {}\n", contender.name, to_string(problem),
               time, fault);
  }
  if (by_time.empty() || !os::environment("TIME_WRONG_PEERS")) return std::nullopt;
  return by_time.begin()->second;
}

Times measure(const std::vector<Contender>& contenders, const Problem& problem,
              const Device& device) {
  const auto reference = make_reference(problem, dense_call(problem), Inputs::real, {});
  std::map<std::string, std::pair<Prepared, std::int64_t>> runs;
  for (const Contender& contender : contenders) {
    std::optional<Prepared> prepared;
    try {
      prepared = best_way(contender, problem, *reference);
    } catch (const std::exception& error) {
      fmt::print(stderr, "{} cannot run {}: {:.200}\n", contender.name, to_string(problem),
                 error.what());
    }
    if (!prepared) continue;
    const auto calls = [&](std::int64_t sample) {
      return static_cast<std::int64_t>(sample_us / microseconds_per_call(*prepared, sample)) + 1;
    };
    runs[contender.name] = {*prepared, calls(calls(1) / 4 + 1)};
  }
  std::map<std::string, std::vector<double>> samples;
  for (int round = 0; round < rounds; ++round) {
    for (const auto& [name, run] : runs) {
      // A CPU library's threads spin for a while after a call, and would slow the next library.
      if (device.type == DeviceType::cpu)
        std::this_thread::sleep_for(std::chrono::milliseconds(150));
      if (run.second > 1) microseconds_per_call(run.first, run.second / 2);
      samples[name].push_back(microseconds_per_call(run.first, run.second));
    }
  }
  Times times;
  for (const auto& [name, taken] : samples) times[name] = summarize(taken).time_us;
  return times;
}

void print_means(const std::vector<Contender>& contenders, std::vector<Times> rows) {
  std::vector<std::string> peers;
  for (const Contender& peer : std::span(contenders).subspan(2)) peers.push_back(peer.name);
  for (Times& row : rows) {
    if (row.contains("OpenBLAS") && row.contains("oneDNN"))
      row["the faster CPU peer"] = std::min(row["OpenBLAS"], row["oneDNN"]);
  }
  peers.emplace_back("the faster CPU peer");
  fmt::print("\n");
  for (const Contender& ours : std::span(contenders).first(2)) {
    for (const std::string& peer : peers) {
      std::vector<double> ratios;
      for (const Times& row : rows) {
        if (row.contains(ours.name) && row.contains(peer))
          ratios.push_back(row.at(peer) / row.at(ours.name));
      }
      if (ratios.empty()) continue;
      double logs = 0;
      for (const double ratio : ratios) logs += std::log(ratio);
      fmt::print("- {} against {}: mean {:.2f}, lowest {:.2f}, over {} of {} rows\n", ours.name,
                 peer, std::exp(logs / static_cast<double>(ratios.size())),
                 std::ranges::min(ratios), ratios.size(), rows.size());
    }
  }
}

void run(const Workload& workload, const std::string& selector) {
  const auto handles = opencl::all_devices();
  std::vector<Device> devices(handles.size());
  std::ranges::transform(handles, devices.begin(), opencl::describe);
  name_entries(devices);
  const std::size_t index = select_devices(devices, selector).at(0);
  const auto context = opencl::create<opencl::Context>("clCreateContext", clCreateContext, nullptr,
                                                       1U, &handles[index], nullptr, nullptr);
  const auto queue =
      opencl::create<opencl::Queue>("clCreateCommandQueue", clCreateCommandQueue, context.get(),
                                    handles[index], cl_command_queue_properties{0});
  auto contenders = contenders_for(devices[index], queue.get());
  std::erase_if(contenders, [&](const Contender& contender) {
    return std::ranges::none_of(workload, [&](const WorkloadEntry& entry) {
      return std::holds_alternative<Gemm>(entry.problem) ? bool{contender.gemm}
                                                         : bool{contender.conv};
    });
  });

  fmt::print("{}, driver {}\n\n", devices[index].name, devices[index].driver);
  std::string header = "| GFLOP/s |";
  std::string rule = "| --- |";
  for (const Contender& contender : contenders) {
    fmt::print("- {}: {}\n", contender.name, contender.version);
    header += fmt::format(" {} |", contender.name);
    rule += " ---: |";
  }
  fmt::print("\n{}\n{}\n", header, rule);
  std::vector<Times> rows;
  for (const WorkloadEntry& entry : workload) {
    const Times& row = rows.emplace_back(measure(contenders, entry.problem, devices[index]));
    const auto* conv = std::get_if<Conv>(&entry.problem);
    fmt::print("| {} |", conv != nullptr && !entry.name.empty()
                             ? fmt::format("{} {}", entry.name, pass_names[conv->pass])
                             : "`" + to_string(entry.problem) + "`");
    for (const Contender& contender : contenders) {
      const auto time = row.find(contender.name);
      fmt::print(" {} |",
                 gflops_text(entry.problem,
                             time == row.end() ? std::nullopt : std::optional(time->second)));
    }
    fmt::print("\n");
    std::fflush(stdout);
  }
  print_means(contenders, rows);
}

}  // namespace
}  // namespace clsweep::bench

int main(int argc, char** argv) try {
  if (argc < 2) throw std::runtime_error("Usage: clsweep-peers WORKLOAD [DEVICE]");
  clsweep::bench::run(clsweep::load_workload(argv[1]), argc > 2 ? argv[2] : "");
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
