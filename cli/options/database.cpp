#include "cli/options/database.hpp"

#include "os/paths.hpp"

namespace clsweep::cli {

fs::path database_path(const Arguments& arguments) {
  return arguments.has("db") ? path_of(*arguments.text("db")) : default_database();
}

}  // namespace clsweep::cli
