#pragma once

#include "checking/case.hpp"
#include "runtime/executable.hpp"

namespace clsweep {

// Stands in for a constant operand while it is timed. A model's weights come from memory at each
// call, so calls take turns through more data than the device's cache holds.
class ColdCopies {
 public:
  ColdCopies(cl_context context, cl_command_queue queue, const Device& device, double cache_bytes);

  // Makes ready for the case, whose own operand is among the bindings. Returns false if that is too
  // large for the cache anyway.
  bool fill_for(const Case& subject, const Bindings& bindings);
  // Points the bindings at the part that was used longest ago.
  void take_turn(Bindings& bindings);

 private:
  cl_command_queue queue_;
  std::int64_t bytes_;
  opencl::Buffer buffer_;
  std::optional<Type> type_;  // of what it holds
  Role role_ = Role::b;
  std::int64_t offset_ = 0;  // of the case's operand, in elements
  std::int64_t turn_bytes_ = 0;
  std::int64_t next_byte_ = 0;
};

}  // namespace clsweep
