#include "cli/options/database.hpp"
#include "cli/options/families.hpp"
#include "cli/output.hpp"
#include "cli/service/commands.hpp"
#include "cli/service/remote.hpp"
#include "db/exchange.hpp"

namespace clsweep::cli {
namespace {

int run_push(const Arguments& arguments) {
  const Remote remote(arguments);
  const fs::path database = database_path(arguments);
  if (!fs::exists(database)) throw InputError("there is no database " + database.string());
  const Counts counts = remote.push(
      Store::for_reading(database),
      {.target = arguments.text("target"), .only_failed_trials = arguments.has("brief")});
  print(arguments, to_json(counts),
        fmt::format("The daemon added or updated {}\n", to_string(counts)));
  return 0;
}

}  // namespace

Command push_command() {
  return {"push",
          "URL",
          "Send the database's records to a daemon.",
          "http://tuner:8737",
          {database_option, family_option, target_option, brief_option},
          run_push};
}

}  // namespace clsweep::cli
