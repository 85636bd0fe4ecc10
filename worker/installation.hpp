#pragma once

#include <memory>
#include <string>
#include <vector>

#include "device/device.hpp"
#include "kernels/family.hpp"
#include "os/system.hpp"

namespace clsweep {

// How a worker loads one driver.
struct Driver {
  std::string library;  // empty where the system's OpenCL library is the driver itself
  std::string source;   // what named it, such as an ICD file
  std::map<std::string, std::string> environment;
};

// The drivers of "PATH[,label=TEXT][,VARIABLE=VALUE]...". The label and the variables become part
// of their targets. Throws an InputError that names the cause.
std::vector<Driver> parse_added_drivers(const std::string& text);

// A device, and how a worker reaches it.
struct LocalDevice {
  Device device;
  Driver driver;
  std::int64_t index = 0;  // among that driver's devices
  Families own_families;   // which its workers must be told of
};

// What came of loading one driver.
struct DriverState {
  Driver driver;
  std::string crash;                              // or hang
  std::string load_error;                         // the system's own words
  std::map<std::string, std::int64_t> platforms;  // with their numbers of devices
};

struct Installation {
  std::vector<LocalDevice> entries;
  std::vector<DriverState> drivers;
  std::vector<std::string> broken_drivers;  // one sentence each

  [[nodiscard]] std::vector<Device> devices() const;
  // Throws if there is no device at all, or if the selector is unknown or ambiguous.
  [[nodiscard]] std::vector<LocalDevice> select(const std::string& selector) const;
  void require_a_device() const;
  void offer(const Families& own_families);
};

// Asks each installed and each added driver in a process of its own, so that one that crashes or
// hangs hides no other.
Installation discover(const std::vector<Driver>& added = {});

// A worker that loads this driver and no other.
std::unique_ptr<os::ChildProcess> start_worker(const Driver& driver);

}  // namespace clsweep
