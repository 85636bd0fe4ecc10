#include "cli/options/database.hpp"
#include "cli/output.hpp"
#include "cli/service/commands.hpp"
#include "cli/service/remote.hpp"
#include "db/exchange.hpp"

namespace clsweep::cli {
namespace {

int run_pull(const Arguments& arguments) {
  const Remote remote(arguments);
  Store store = Store::for_writing(database_path(arguments));
  const Counts counts = remote.pull(
      store, {.target = arguments.text("target"), .only_failed_trials = arguments.has("brief")});
  print(arguments, to_json(counts), fmt::format("Added or updated {}\n", to_string(counts)));
  return 0;
}

}  // namespace

Command pull_command() {
  return {"pull",
          "URL",
          "Add a daemon's records to the database.",
          "http://tuner:8737 --brief",
          {database_option, target_option, brief_option},
          run_pull};
}

}  // namespace clsweep::cli
