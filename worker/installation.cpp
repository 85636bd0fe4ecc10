#include "worker/installation.hpp"

#include <fmt/core.h>

#include "os/clock.hpp"
#include "os/drivers.hpp"
#include "os/files.hpp"
#include "worker/protocol.hpp"

namespace clsweep {
namespace {

constexpr double discovery_seconds = 10;

json::value greeting_of(os::ChildProcess& worker, double deadline) {
  // Even after the deadline, a worker's answer may be waiting.
  do {
    if (const auto line = worker.receive(0.05)) return parse_json(*line);
  } while (!worker.ending() && now() < deadline && !os::interrupted());
  throw std::runtime_error(fmt::format(
      "{} {}", worker.ending() ? "it ended with " + *worker.ending() : "it did not answer in time",
      printable(worker.take_errors())));
}

bool is_writable_folder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  return !error && os::can_write(folder);
}

void take_in(const JsonFields& greeting, DriverState& state, Installation& found) {
  state.load_error = greeting.text("load_error");
  for (const auto& [name, count] : greeting.value("platforms").as_object())
    state.platforms[name] = count.to_number<std::int64_t>();
  const auto earlier = found.devices();
  for (std::int64_t index = 0; const auto& value : greeting.list("devices")) {
    const Device device = device_from(value);
    // One driver may be registered twice, under different names.
    if (std::ranges::count(earlier, device.target, &Device::target) == 0)
      found.entries.push_back({device, state.driver, index});
    ++index;
  }
}

// Why the user should be told that a driver gave no device; empty if there is no need.
std::string complaint_about(const DriverState& state, bool was_added) {
  if (!state.crash.empty() || !was_added) return state.crash;
  if (!state.load_error.empty()) return state.load_error;
  const bool has_a_device = std::ranges::any_of(
      state.platforms, [](const auto& platform) { return platform.second > 0; });
  return has_a_device ? "" : "it lists no device; see clsweep doctor";
}

}  // namespace

std::unique_ptr<os::ChildProcess> start_worker(const Driver& driver) {
  std::error_code none;
  // clvk's cache cannot be shared between processes, and it compiles in the current folder.
  std::map<std::string, std::string> environment{
      {worker_driver_variable, driver.library},
      {"CLVK_DESTROY_GLOBAL_STATE", "0"},
      {"CLVK_CACHE_DIR", ""},
      {"CLVK_COMPILER_TEMP_DIR", fs::temp_directory_path(none).string()}};
  if (!driver.library.empty()) {
    // Debian's loader reads the first, and Khronos's the second.
    environment["OCL_ICD_VENDORS"] = environment["OCL_ICD_FILENAMES"] = driver.library;
  }
  // PoCL lists no device unless it can write its cache.
  if (!is_writable_folder(os::user_cache_folder())) {
    environment["XDG_CACHE_HOME"] = os::private_temporary_folder().string();
  }
  for (const auto& [name, value] : driver.environment) environment[name] = value;
  return std::make_unique<os::ChildProcess>(os::program_beside_this("clsweep-worker"), environment);
}

Installation discover(const std::vector<Driver>& added) {
  std::vector<Driver> drivers;
  for (const auto& [library, source] : os::installed_drivers()) {
    if (!library.empty()) drivers.push_back({library, source});
  }
  if (drivers.empty()) drivers.emplace_back();
  const std::size_t installed = drivers.size();
  drivers.insert(drivers.end(), added.begin(), added.end());
  std::vector<std::unique_ptr<os::ChildProcess>> workers(drivers.size());
  std::ranges::transform(drivers, workers.begin(), start_worker);

  Installation found;
  const double deadline = now() + discovery_seconds;
  for (std::size_t i = 0; i < drivers.size(); ++i) {
    DriverState& state = found.drivers.emplace_back(DriverState{drivers[i]});
    try {
      take_in(JsonFields(greeting_of(*workers[i], deadline)), state, found);
    } catch (const std::runtime_error& error) {
      state.crash = error.what();
    }
    if (const std::string why = complaint_about(state, i >= installed); !why.empty()) {
      found.broken_drivers.push_back(
          fmt::format("the driver {} is left out: {}",
                      drivers[i].library.empty() ? "libOpenCL" : drivers[i].library, why));
    }
  }
  auto devices = found.devices();
  name_entries(devices);
  for (std::size_t i = 0; i < devices.size(); ++i) found.entries[i].device = devices[i];
  return found;
}

std::vector<Device> Installation::devices() const {
  std::vector<Device> all(entries.size());
  std::ranges::transform(entries, all.begin(), &LocalDevice::device);
  return all;
}

void Installation::offer(const Families& own_families) {
  for (LocalDevice& entry : entries) entry.own_families = own_families;
}

void Installation::require_a_device() const {
  if (!entries.empty()) return;
  throw std::runtime_error(
      "no OpenCL device was found. Install your GPU's OpenCL driver, or PoCL for the CPU (on "
      "Debian, pocl-opencl-icd). clsweep doctor says more");
}

std::vector<LocalDevice> Installation::select(const std::string& selector) const {
  require_a_device();
  std::vector<LocalDevice> chosen;
  for (const std::size_t i : select_devices(devices(), selector)) chosen.push_back(entries[i]);
  return chosen;
}

}  // namespace clsweep
