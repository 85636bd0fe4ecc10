#include "runtime/settings.hpp"

#include "os/error.hpp"
#include "os/paths.hpp"
#include "os/system.hpp"
#include "os/text.hpp"

namespace clsweep {

Settings Settings::from_environment() {
  Settings settings{
      .server = {os::environment("CLSWEEP_SERVER").value_or(""),
                 os::environment("CLSWEEP_TOKEN").value_or("")},
      .database = default_database(),
      .cache = cache_folder(),
      .record = path_of(os::environment("CLSWEEP_RECORD").value_or("")),
      .verbose = os::environment("CLSWEEP_VERBOSE").value_or("0") != "0",
      .builds_in_background = os::environment("CLSWEEP_BUILD_IN_BACKGROUND").value_or("0") != "0"};
  if (const auto given = os::environment("CLSWEEP_SERVER_TIMEOUT_MS")) {
    if (const auto milliseconds = to_number<std::uint32_t>(*given)) {
      settings.server_timeout_seconds = *milliseconds / 1e3;
    } else {
      complain("CLSWEEP_SERVER_TIMEOUT_MS '" + *given + "' must be a whole number, such as 200");
    }
  }
  try {
    settings.max_cache_bytes = cache_limit();
  } catch (const InputError& error) {
    complain(error.what());
  }
  return settings;
}

void Settings::log(const std::string& line) const {
  if (verbose) complain(line);
}

void complain(const std::string& line) {
  std::fputs(("clsweep: " + printable(line) + "\n").c_str(), stderr);
}

}  // namespace clsweep
