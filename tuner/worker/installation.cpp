#include "tuner/worker/installation.hpp"

#include <fmt/core.h>

#include "os/clock.hpp"
#include "os/drivers.hpp"
#include "os/files.hpp"
#include "wire/json.hpp"

namespace clsweep {
namespace {

constexpr double discovery_seconds = 10;

std::vector<Device> devices_of(os::ChildProcess& worker, double deadline) {
  // Even after the deadline, a worker's answer may be waiting.
  do {
    if (const auto line = worker.receive(0.05)) {
      const json::value message = parse_json(*line);
      std::vector<Device> devices;
      for (const auto& value : JsonFields(message).list("devices"))
        devices.push_back(device_from(value));
      return devices;
    }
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

}  // namespace

std::unique_ptr<os::ChildProcess> start_worker(const std::string& driver_library) {
  std::map<std::string, std::string> environment{{"CLVK_DESTROY_GLOBAL_STATE", "0"}};
  if (!driver_library.empty()) {
    // Debian's loader reads the first, and Khronos's the second.
    environment["OCL_ICD_VENDORS"] = environment["OCL_ICD_FILENAMES"] = driver_library;
  }
  // PoCL lists no device unless it can write its cache.
  if (!is_writable_folder(os::user_cache_folder())) {
    environment["XDG_CACHE_HOME"] = os::private_temporary_folder().string();
  }
  return std::make_unique<os::ChildProcess>(os::executable_folder() / "clsweep-worker",
                                            environment);
}

Installation discover() {
  std::vector<std::string> libraries = os::installed_drivers();
  if (libraries.empty()) libraries.emplace_back();
  std::vector<std::unique_ptr<os::ChildProcess>> workers(libraries.size());
  std::ranges::transform(libraries, workers.begin(), start_worker);

  Installation found;
  const double deadline = now() + discovery_seconds;
  for (std::size_t i = 0; i < libraries.size(); ++i) {
    try {
      const auto earlier = found.devices();
      for (std::int64_t index = 0; const Device& device : devices_of(*workers[i], deadline)) {
        // One driver may be registered twice, under different names.
        if (std::ranges::count(earlier, device.target, &Device::target) == 0) {
          found.entries.push_back({device, libraries[i], index});
        }
        ++index;
      }
    } catch (const std::runtime_error& error) {
      found.broken_drivers.push_back(fmt::format("the driver {} is left out: {}",
                                                 libraries[i].empty() ? "libOpenCL" : libraries[i],
                                                 error.what()));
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

void Installation::require_a_device() const {
  if (!entries.empty()) return;
  throw std::runtime_error(
      "no OpenCL device was found. Install your GPU's OpenCL driver, or PoCL for the CPU (on "
      "Debian, pocl-opencl-icd)");
}

std::vector<LocalDevice> Installation::select(const std::string& selector) const {
  require_a_device();
  std::vector<LocalDevice> chosen;
  for (const std::size_t i : select_devices(devices(), selector)) chosen.push_back(entries[i]);
  return chosen;
}

}  // namespace clsweep
