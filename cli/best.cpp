#include "cli/options/database.hpp"
#include "cli/options/devices.hpp"
#include "cli/options/families.hpp"
#include "cli/options/problems.hpp"
#include "cli/output.hpp"
#include "db/range_ranking.hpp"
#include "db/ranking.hpp"
#include "reports/handover.hpp"
#include "reports/listings.hpp"

namespace clsweep::cli {
namespace {

enum class Format : std::uint8_t { table, options, header };
constexpr Names<Format, 3> format_names{{"table", "options", "header"}};

int run_best(const Arguments& arguments) {
  const Workload workload = given_problems(arguments);
  const fs::path database = database_path(arguments);
  if (std::error_code unreachable; arguments.has("db") && !fs::exists(database, unreachable))
    warn(fmt::format("the database {} does not exist, so nothing is tuned", *arguments.text("db")));
  const Store store = Store::for_reading(database);
  const Families families = chosen_families(arguments);
  const Format format = arguments.choice("format", format_names);
  std::vector<Result> results;
  std::vector<Handover> handovers;
  const auto devices = local_or_stored_devices(arguments, store);
  check_problems(arguments, workload, devices);
  for (const Device& device : devices) {
    if (workload.empty()) {
      std::ranges::move(all_results(store, families, device), std::back_inserter(results));
      if (format == Format::table)
        std::ranges::move(tuned_ranges(store, families, device), std::back_inserter(results));
    }
    for (const WorkloadEntry& entry : workload) {
      if (entry.least && format != Format::table)
        throw InputError("--format takes single problems, and no range");
      results.push_back(rank(store, families, device, entry.range()));
    }
    while (format != Format::table && handovers.size() < results.size())
      handovers.push_back(handover_of(results[handovers.size()], families, device));
  }
  if (format != Format::table) {
    if (handovers.empty())
      throw std::runtime_error("nothing is tuned for this device yet; run clsweep tune");
    print(arguments, to_json_array(results),
          format == Format::options ? as_options(handovers) : as_header(handovers));
    return 0;
  }
  print(arguments, to_json_array(results),
        results.empty() ? "Nothing is tuned for this device yet. Run: clsweep tune\n"
                        : fitted(results_table(results)) + fitted(note_on_due(results)));
  return 0;
}

}  // namespace

Command best_command() {
  return {"best",
          "[PROBLEM...]",
          "Look up the config for each problem, or list all that are tuned.",
          "'gemm m=1000 n=1000 k=1000'",
          problem_options({only_option,
                           {"format", "table|options|header",
                            "the last two give a family of your own as -D options, or as C"}}),
          run_best};
}

}  // namespace clsweep::cli
