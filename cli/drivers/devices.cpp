#include "cli/options/devices.hpp"

#include "cli/drivers/commands.hpp"
#include "cli/output.hpp"
#include "reports/listings.hpp"

namespace clsweep::cli {
namespace {

int run_devices(const Arguments& arguments) {
  const Installation installation = discover_and_warn(arguments);
  installation.require_a_device();
  print(arguments, to_json_array(installation.devices()),
        fitted(devices_table(installation.devices())));
  return 0;
}

}  // namespace

Command devices_command() {
  return {"devices", "",           "List every device of every OpenCL implementation.",
          "--json",  {icd_option}, run_devices};
}

}  // namespace clsweep::cli
