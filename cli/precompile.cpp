#include "cli/options/database.hpp"
#include "cli/options/devices.hpp"
#include "cli/options/families.hpp"
#include "cli/options/problems.hpp"
#include "cli/output.hpp"
#include "db/lineup.hpp"
#include "db/range_ranking.hpp"
#include "db/ranking.hpp"
#include "db/serving.hpp"
#include "device/program_cache.hpp"
#include "reports/table.hpp"
#include "worker/pool.hpp"

namespace clsweep::cli {
namespace {

struct Precompiled {
  Result result;
  std::vector<Case> cases;  // that run all its programs
  std::set<fs::path> files;
  Report report;

  void add(const Serving& serving, const Device& device) {
    cases.push_back(
        {serving.problem, serving.call, false, serving.choice.family, serving.choice.config});
    for (const Launch& launch : serving.plan.launches)
      files.insert(program_entry(cache_folder(), device.target, launch.program));
  }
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

// Single calls on any of its sizes, and those of a plan for the largest.
ProgramSamples samples_of(const Range& range, const Store& store, const Families& families,
                          const Device& device) {
  const auto choices_for = [&](const Problem& problem) {
    return rank(store, families, device, problem).choices;
  };
  const Lineup lineup =
      lineup_for(store, built_in_families(), device, range.largest, choices_for(range.largest));
  const Call whole = dense_call(range.largest);
  // A plan keeps within this much if the caller gives the scratch memory.
  const std::int64_t scratch_bytes =
      first_that_accepts(lineup.choices, range.largest, whole, device).plan.scratch_bytes;
  ProgramSamples samples;
  for (const Problem& problem : problems_throughout(range)) {
    samples.add(first_that_accepts(choices_for(problem), problem, dense_call(problem), device));
    const std::vector<Choice> choices = lineup.choices_for(problem);
    Call call = call_on_smaller(whole, problem);
    Serving serving = first_that_accepts(choices, problem, call, device);
    call.scratch_buffer_limit = scratch_bytes;
    if (serving.plan.scratch_bytes > scratch_bytes)
      samples.add(first_that_accepts(choices, problem, call, device));
    samples.add(std::move(serving));
  }
  return samples;
}

// Those of a plan that has prepared its constant operand.
void add_prepared(const Range& range, const Store& store, const Families& families,
                  const Device& device, Precompiled& entry) {
  const Problem& largest = range.largest;
  const Lineup lineup = lineup_for(store, built_in_families(), device, largest,
                                   rank(store, families, device, largest).choices);
  const Choice& first = lineup.choices.front();
  const Preparation preparation =
      preparation_of(first, largest, dense_call(largest), device).value();
  entry.add({largest, dense_call(largest), first, preparation.plan}, device);
  ProgramSamples samples;
  for (const Problem& problem : problems_throughout(range)) {
    samples.add(first_that_accepts(lineup.choices_for(problem), problem,
                                   call_on_smaller(preparation.call, problem), device));
  }
  for (const auto& serving : samples.all()) entry.add(*serving, device);
}

Precompiled planned(const Range& range, const Store& store, const Families& families,
                    const Device& device) {
  Precompiled entry{rank(store, families, device, range)};
  std::vector<Choice>& choices = entry.result.choices;
  Serving largest = first_that_accepts(choices, range.largest, dense_call(range.largest), device);
  choices.erase(choices.begin(),
                std::ranges::find_if(choices, std::bind_front(same_kernels, largest.choice)));
  ProgramSamples samples;
  if (!range.is_single()) samples = samples_of(range, store, families, device);
  samples.add(std::move(largest));
  // These calls pass every operand.
  for (const auto& serving : samples.all())
    entry.add({without_constant(serving->problem), serving->call, serving->choice, serving->plan},
              device);
  if (constant_of(range.largest)) add_prepared(range, store, families, device, entry);
  return entry;
}

// Many workers do the bulk of the compiling, and then one takes the binaries.
void build(const LocalDevice& local, std::span<Precompiled> all, int job_count) {
  std::vector<Case> cases;
  for (const Precompiled& entry : all) std::ranges::copy(entry.cases, std::back_inserter(cases));
  {
    BuildPool pool(local, {}, std::min(job_count, static_cast<int>(cases.size())));
    for (Case& subject : cases) pool.submit(0, std::move(subject));
    while (pool.outstanding() > 0) pool.collect(1);
  }
  Worker worker(local, {});
  for (Precompiled& entry : all) {
    for (const Case& subject : entry.cases) {
      if (entry.report.ok()) entry.report = worker.ask({Action::precompile, subject});
    }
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
      all.push_back(planned(entry.range(), store, allowed_families(arguments), local.device));
    }
    build(local, std::span(all).last(workload.size()),
          jobs(arguments).value_or(default_jobs(local.device)));
  }

  Table table({"device", "problem", "family", "match", ">programs", ">KiB", "state"});
  json::array data;
  bool all_ok = true;
  for (const auto& [result, cases, files, report] : all) {
    const auto bytes = bytes_of(files);
    const std::string message = !report.ok() ? to_string(report) : bytes ? "" : not_kept;
    all_ok = all_ok && message.empty();
    json::object object = to_json(result);
    object["ok"] = message.empty();
    object["programs"] = files.size();
    object["bytes"] = bytes.value_or(0);
    object["message"] = message;
    data.emplace_back(std::move(object));
    table.add({result.device, to_string(result.range()), result.choices.front().family,
               std::string(match_names[result.choices.front().match]), std::to_string(files.size()),
               std::to_string(bytes.value_or(0) >> 10), message.empty() ? "cached" : message});
  }
  print(arguments, data, fitted(table) + "The cache is " + cache_folder().string() + '\n');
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
