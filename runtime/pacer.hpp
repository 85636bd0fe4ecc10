#pragma once

#include "device/quirks.hpp"
#include "runtime/executable.hpp"

namespace clsweep {

// Flushes one queue now and then, where the driver would start no launch until the application
// waits. The device then works while later launches are enqueued. For one thread at a time.
class Pacer {
 public:
  explicit Pacer(const Device& device) : needed_(has_quirk(device, Quirk::holds_launches)) {}

  void enqueue(Executable& executable, cl_command_queue queue, const Bindings& bindings,
               const Ordering& ordering = {}) {
    executable.enqueue(queue, bindings, ordering);
    if (!needed_) return;
    held_ += executable.launches();
    if (held_ < most_held) return;
    held_ = 0;
    // The call has been enqueued, so a failure is for the application's next wait to report.
    clFlush(queue);
  }

 private:
  // A flush costs more than a launch.
  static constexpr std::size_t most_held = 12;

  bool needed_;
  std::size_t held_ = 0;
};

}  // namespace clsweep
