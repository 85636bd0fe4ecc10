#pragma once

#include "runtime/executable.hpp"

namespace clsweep {

// Memory that one queue's calls use in turn, and that grows to the largest need. For one thread at
// a time.
class Scratch {
 public:
  explicit Scratch(cl_context context) : context_(context) {}

  // Calls enqueue(buffer, ordering), with an ordering that waits for the buffer's last use too.
  void use(std::int64_t bytes, const Ordering& ordering, const auto& enqueue) {
    if (bytes_ < bytes) {
      // OpenCL keeps the old buffer until the commands that use it have finished.
      buffer_ = opencl::create_buffer(context_, static_cast<std::size_t>(bytes));
      bytes_ = bytes;
    }
    turns_.take(ordering, [&](const Ordering& in_turn) { enqueue(buffer_.get(), in_turn); });
  }

  // Lets go of the memory unless it fits the allowance, and returns what is left of that.
  std::int64_t keep_within(std::int64_t allowance) {
    if (bytes_ > allowance) *this = Scratch(context_);
    return allowance - bytes_;
  }

 private:
  cl_context context_;
  opencl::Buffer buffer_;
  std::int64_t bytes_ = 0;
  Turns turns_;
};

}  // namespace clsweep
