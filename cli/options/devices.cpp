#include "cli/options/devices.hpp"

#include "cli/options/families.hpp"
#include "cli/output.hpp"

namespace clsweep::cli {

std::optional<int> jobs(const Arguments& arguments) {
  constexpr int max_jobs = 256;
  return arguments.integer("jobs", 1, max_jobs);
}

std::vector<Driver> added_drivers(const Arguments& arguments) try {
  std::vector<Driver> drivers;
  for (const std::string& text : arguments.all("icd"))
    std::ranges::move(parse_added_drivers(text), std::back_inserter(drivers));
  return drivers;
} catch (const InputError& error) {
  throw InputError(fmt::format("--icd: {}", error.what()));
}

Installation discover_and_warn(const Arguments& arguments) {
  const Families& own = own_families(arguments);
  Installation installation = discover(added_drivers(arguments));
  installation.offer(own);
  if (os::interrupted()) throw std::runtime_error("interrupted");
  for (const std::string& message : installation.broken_drivers) warn(message);
  return installation;
}

std::vector<LocalDevice> chosen_devices(const Arguments& arguments, const Workload& workload) {
  auto chosen = discover_and_warn(arguments).select(arguments.text("device").value_or(""));
  for (const LocalDevice& local : chosen) {
    for (const WorkloadEntry& entry : workload) require_fit(entry.problem, local.device);
  }
  return chosen;
}

}  // namespace clsweep::cli
