#pragma once

#include <functional>
#include <stdexcept>

#include "os/system.hpp"
#include "os/work_clock.hpp"

namespace clsweep {

// Work was given up because of should_stop. No config is to blame.
class Stopped : public std::runtime_error {
 public:
  Stopped() : std::runtime_error("interrupted") {}
};

// Another process has kept the hardware for longer than CLSWEEP_LOCK_WAIT.
class DeviceBusy : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A process's turn on a piece of hardware. Timing is exclusive. Builds share the host's turn, and
// so wait while a device that they would disturb is timed.
class Turn {
 public:
  // While another process is in the way, `clock` is held, if there is one, and a long wait is
  // announced on standard error. Throws Stopped or DeviceBusy.
  Turn(std::string hardware, os::MachineLock::Mode mode, const std::function<bool()>& should_stop,
       WorkClock* clock);
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn();

 private:
  std::string hardware_;
  os::MachineLock lock_;
};

}  // namespace clsweep
