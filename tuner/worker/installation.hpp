#pragma once

#include <memory>
#include <string>
#include <vector>

#include "device/device.hpp"
#include "os/system.hpp"

namespace clsweep {

// A device, and how a worker reaches it.
struct LocalDevice {
  Device device;
  std::string driver_library;  // empty where the system's OpenCL library is the driver itself
  std::int64_t index = 0;      // among that driver's devices
};

struct Installation {
  std::vector<LocalDevice> entries;
  std::vector<std::string> broken_drivers;  // one sentence each

  [[nodiscard]] std::vector<Device> devices() const;
  // Throws if there is no device at all, or if the selector is unknown or ambiguous.
  [[nodiscard]] std::vector<LocalDevice> select(const std::string& selector) const;
  void require_a_device() const;
};

// Asks each installed driver in a process of its own, so that one that crashes or hangs hides no
// other.
Installation discover();

// A worker that loads this driver and no other.
std::unique_ptr<os::ChildProcess> start_worker(const std::string& driver_library);

}  // namespace clsweep
