#include "cli/options/database.hpp"
#include "cli/options/devices.hpp"
#include "cli/options/families.hpp"
#include "cli/options/problems.hpp"
#include "cli/output.hpp"
#include "db/ranking.hpp"
#include "device/program_cache.hpp"
#include "reports/table.hpp"
#include "worker/pool.hpp"

namespace clsweep::cli {
namespace {

struct Precompiled {
  Result result;
  Report report;
  std::set<fs::path> files;
};

void require_writable_cache() {
  const fs::path shelf = cache_folder() / program_shelf;
  std::error_code error;
  fs::create_directories(shelf, error);
  if (error || !os::can_write(shelf)) {
    throw std::runtime_error(fmt::format(
        "cannot write the cache {}; name another place with CLSWEEP_CACHE", shelf.string()));
  }
}

// As the library does, this passes over a config that needs too much scratch memory.
Precompiled planned(Result result, const Device& device) {
  while (true) {
    try {
      const Choice& choice = result.choices.front();
      const Family* family = find_family(built_in_families(), choice.family);
      if (family == nullptr) throw Declined("libclsweep cannot run the family " + choice.family);
      const Plan plan =
          family->plan(result.problem, dense_call(result.problem), device, choice.config);
      std::set<fs::path> files;
      for (const Launch& launch : plan.launches) {
        files.insert(program_entry(cache_folder(), device.target, launch.program));
      }
      return {result, {}, files};
    } catch (const Declined&) {
      if (result.choices.size() == 1) throw;
      result.choices.erase(result.choices.begin());
    }
  }
}

Case case_of(const Result& result) {
  return dense_case(result.problem, result.choices.front().family, result.choices.front().config);
}

// Many workers do the bulk of the compiling, and then one takes the binaries.
void build(const LocalDevice& local, std::span<Precompiled> all, int job_count) {
  {
    BuildPool pool(local, {}, std::min(job_count, static_cast<int>(all.size())));
    for (const Precompiled& entry : all) pool.submit(0, case_of(entry.result));
    while (pool.outstanding() > 0) pool.collect(1);
  }
  Worker worker(local, {});
  for (Precompiled& entry : all) {
    entry.report = worker.ask({Action::precompile, case_of(entry.result)});
  }
}

// Nothing if one is missing.
std::optional<std::uintmax_t> bytes_of(const std::set<fs::path>& files) {
  std::uintmax_t total = 0;
  for (const fs::path& file : files) {
    std::error_code missing;
    total += fs::file_size(file, missing);
    if (missing) return std::nullopt;
  }
  return total;
}

int run_precompile(const Arguments& arguments) {
  const Workload workload = without_repeats(required_problems(arguments));
  const std::string not_kept = fmt::format(
      "not kept: the disk is full, or CLSWEEP_CACHE_LIMIT ({} bytes) is too low", cache_limit());
  require_writable_cache();
  const Store store = Store::for_reading(database_path(arguments));
  std::vector<Precompiled> all;
  for (const LocalDevice& local : chosen_devices(arguments, workload)) {
    for (const WorkloadEntry& entry : workload) {
      all.push_back(planned(rank(store, allowed_families(arguments), local.device, entry.problem),
                            local.device));
    }
    build(local, std::span(all).last(workload.size()),
          jobs(arguments).value_or(default_jobs(local.device)));
  }

  Table table({"device", "problem", "family", "match", ">programs", ">KiB", "state"});
  json::array data;
  bool all_ok = true;
  for (const auto& [result, report, files] : all) {
    const auto bytes = bytes_of(files);
    const std::string message = !report.ok() ? to_string(report) : bytes ? "" : not_kept;
    all_ok = all_ok && message.empty();
    json::object object = to_json(result);
    object["ok"] = message.empty();
    object["programs"] = files.size();
    object["bytes"] = bytes.value_or(0);
    object["message"] = message;
    data.emplace_back(std::move(object));
    table.add({result.device, to_string(result.problem), result.choices.front().family,
               std::string(match_names[result.choices.front().match]), std::to_string(files.size()),
               std::to_string(bytes.value_or(0) >> 10), message.empty() ? "cached" : message});
  }
  print(arguments, data, table.text() + "The cache is " + cache_folder().string() + '\n');
  return all_ok ? 0 : 1;
}

}  // namespace

Command precompile_command() {
  return {"precompile",
          "PROBLEM...",
          "Build the chosen configs into the cache, so that an application compiles nothing.",
          "--workload recorded.txt",
          problem_options({jobs_option}),
          run_precompile};
}

}  // namespace clsweep::cli
