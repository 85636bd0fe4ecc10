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
  check_problems(arguments, workload, Installation{chosen}.devices());
  return chosen;
}

std::vector<Device> local_or_stored_devices(const Arguments& arguments, const Store& store) {
  const Installation installation = discover_and_warn(arguments);
  const std::string selector = arguments.text("device").value_or("");
  if (std::ranges::count(installation.devices(), selector, &Device::target) == 0) {
    for (const Device& stored : store.targets()) {
      if (stored.target == selector) return {stored};
    }
  }
  return Installation{installation.select(selector)}.devices();
}

void check_problems(const Arguments& arguments, const Workload& workload,
                    const std::vector<Device>& devices) {
  for (const Device& device : devices) {
    for (const WorkloadEntry& entry : workload) require_fit(entry.problem, device);
  }
  warn_of_idle_forbid(arguments, workload, devices);
}

}  // namespace clsweep::cli
