// For routines that take more than one call of the library's.
#pragma once

#include "kernels/launches.hpp"
#include "runtime/runner.hpp"

namespace clsweep {

// The text of a file under runtime/.
std::string_view drop_in_file(std::string_view path);

namespace drop_in {

// Staged operands start at multiples of this many elements.
inline constexpr std::int64_t staging_alignment = 64;
inline constexpr std::int64_t staging_budget_bytes = 256 << 20;

// Orders steps one after another, on any queue, so that together they keep to `whole`.
class Steps {
 public:
  Steps(cl_command_queue queue, const Ordering& whole)
      : queue_(queue), whole_(whole), waits_(whole.wait_for) {}
  Steps(const Steps&) = delete;
  Steps& operator=(const Steps&) = delete;
  // If the last step was never enqueued, later commands wait for those that were.
  ~Steps();

  // Valid until the next call.
  Ordering next(bool is_last = false);

 private:
  cl_command_queue queue_;
  int exceptions_before_ = std::uncaught_exceptions();
  Ordering whole_;
  std::span<const cl_event> waits_;
  opencl::Event previous_;
  cl_event previous_handle_ = nullptr;
  cl_event next_ = nullptr;
};

// Runs a kernel of rearrange.cl, with a work-item for each of `elements`. That number is its last
// argument. Throws Declined if the driver does not take it.
void rearrange(Runner& runner, const char* kernel, Type type, std::int64_t elements,
               KernelArguments arguments, const Bindings& bindings, const Ordering& ordering);

}  // namespace drop_in
}  // namespace clsweep
