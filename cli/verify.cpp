#include "checking/awkward_cases.hpp"
#include "cli/options/database.hpp"
#include "cli/options/devices.hpp"
#include "cli/options/families.hpp"
#include "cli/options/problems.hpp"
#include "cli/output.hpp"
#include "db/range_ranking.hpp"
#include "db/ranking.hpp"
#include "reports/table.hpp"
#include "worker/allowances.hpp"
#include "worker/worker.hpp"

namespace clsweep::cli {
namespace {

// The chosen config; or for each family its choice, and its default where it has none.
std::vector<Choice> choices_to_check(const Result& result, const Device& device,
                                     const Arguments& arguments) {
  if (!arguments.has("all-families")) return {result.choices.front()};
  std::vector<Choice> choices = result.choices;
  for (const auto& [family, offer] :
       offers_for(chosen_families(arguments), result.problem, device)) {
    if (std::ranges::count(choices, family->name(), &Choice::family) > 0) continue;
    choices.push_back({family->name(), family->hash(), offer.default_config});
  }
  return choices;
}

// As it was tuned, and then with offsets, gaps and a beta.
Report check(Worker& worker, const Problem& problem, const Choice& choice) {
  const Case subject = dense_case(problem, choice.family, choice.config);
  Report dense = check_thoroughly(worker, subject);
  const Case awkward = with_offsets_and_gaps(subject);
  if (!dense.ok() || testbed_bytes(awkward) > max_elements / 2) return dense;
  Report padded = check_thoroughly(worker, awkward);
  // A user's kernel may decline such a call.
  if (!is_failure(padded.outcome)) return dense;
  padded.message = failure_on(awkward, padded.message);
  return padded;
}

// So that a config known to be wrong is not served again.
void remember_failure(const fs::path& database, const Device& device, const Problem& problem,
                      const Choice& choice, const Report& report) try {
  Store store = Store::for_writing(database);
  store.merge(device);
  store.record(Trial{.subject = {device.target, to_string(problem), choice.family,
                                 choice.family_hash, choice.config},
                     .outcome = report.outcome,
                     .checked = true,
                     .message = report.message,
                     .origin = here_and_now()});
} catch (const std::runtime_error& error) {
  warn(fmt::format("the failure is not stored: {}", error.what()));
}

// A range gives way to both ends of each of its parts.
std::set<Problem> problems_to_check(const WorkloadEntry& entry, const Store& store,
                                    const Families& families, const Device& device) {
  if (!entry.least) return {entry.problem};
  std::set<Problem> ends;
  for (const Stretch& part : rank(store, families, device, entry.range()).parts) {
    for (const Sizes& sizes : {part.sizes.least, part.sizes.most})
      ends.insert(with_sizes(entry.problem, sizes));
  }
  return ends;
}

int run_verify(const Arguments& arguments) {
  const Workload workload = required_problems(arguments);
  const Store store = Store::for_reading(database_path(arguments));
  Table table({"device", "problem", "family", "match", ">max error", "verdict"});
  json::array data;
  bool all_ok = true;
  for (const LocalDevice& local : chosen_devices(arguments, workload)) {
    Worker worker(local, {});
    std::vector<Problem> problems;
    for (const WorkloadEntry& entry : workload) {
      std::ranges::copy(problems_to_check(entry, store, chosen_families(arguments), local.device),
                        std::back_inserter(problems));
    }
    for (const Problem& problem : problems) {
      Result result = rank_or_default(store, chosen_families(arguments), local.device, problem);
      for (const Choice& choice : choices_to_check(result, local.device, arguments)) {
        const Report report = check(worker, problem, choice);
        if (is_failure(report.outcome))
          remember_failure(database_path(arguments), local.device, problem, choice, report);
        all_ok = all_ok && report.ok();
        if (arguments.has("all-families")) result.choices = {choice};
        json::object object = to_json(result);
        object["ok"] = report.ok();
        object["max_error"] = report.max_error;
        object["message"] = report.message;
        data.emplace_back(std::move(object));
        table.add({result.device, to_string(problem), choice.family,
                   std::string(match_names[choice.match]), fmt::format("{:.2g}", report.max_error),
                   to_string(report)});
      }
    }
  }
  print(arguments, data, fitted(table));
  return all_ok ? 0 : 1;
}

}  // namespace

Command verify_command() {
  return {"verify",
          "PROBLEM...",
          "Check the chosen configs against a double-precision reference.",
          "--workload gemm",
          problem_options(
              {only_option,
               {"all-families", "", "check a config of every family that takes the problem"}}),
          run_verify};
}

}  // namespace clsweep::cli
