#pragma once

#include <atomic>
#include <limits>

#include "os/clock.hpp"

namespace clsweep {

// While it lives, every worker of this process throws Stopped once the time has come, whatever its
// own limits are. One at a time.
class Deadline {
 public:
  // By now().
  explicit Deadline(double time) { due = time; }
  Deadline(const Deadline&) = delete;
  Deadline& operator=(const Deadline&) = delete;
  ~Deadline() { due = never; }

  static bool has_passed() { return now() > due; }

 private:
  static constexpr double never = std::numeric_limits<double>::max();
  static inline std::atomic<double> due = never;
};

}  // namespace clsweep
