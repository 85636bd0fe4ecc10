#pragma once

#include "runtime/invocation.hpp"

namespace clsweep {

// A copy of the output as it was before a call, for starting again after some of the call's
// launches have written to it. The plans that need this write dense tensors.
class SavedOutput {
 public:
  static std::int64_t bytes_for(const Invocation& invocation);

  // Enqueues the copy into `room`, after what the invocation waits for.
  SavedOutput(cl_command_queue queue, const Invocation& invocation, cl_mem room);
  SavedOutput(const SavedOutput&) = delete;
  SavedOutput& operator=(const SavedOutput&) = delete;

  // For the call to wait for, in place of its own list.
  [[nodiscard]] std::span<const cl_event> saved() const { return {&saved_handle_, 1}; }
  // After the call has broken off. Later commands wait for it, even on an out-of-order
  // queue.
  void restore() const;

 private:
  cl_command_queue queue_;
  cl_mem output_;
  std::size_t first_byte_;
  std::size_t bytes_;
  cl_mem copy_;
  cl_event saved_handle_ = nullptr;
  opencl::Event saved_;
};

}  // namespace clsweep
