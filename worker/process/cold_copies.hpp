#pragma once

#include "runtime/executable.hpp"

namespace clsweep {

// Stands in for a constant operand while it is timed. A model's weights come from memory at each
// call, so calls take turns through more data than the device's cache holds.
class ColdCopies {
 public:
  ColdCopies(cl_context context, cl_command_queue queue, const Device& device, double cache_bytes);

  // Makes ready for the prepared copy that the bindings have in that role. Returns false if that is
  // too large for the cache anyway.
  bool fill_for(Role role, Type type, std::int64_t bytes, const Bindings& bindings);
  // Points the bindings at the part that was used longest ago.
  void take_turn(Bindings& bindings);

 private:
  cl_command_queue queue_;
  std::int64_t bytes_;
  opencl::Buffer buffer_;
  std::optional<Type> type_;  // of what it holds
  Role role_ = Role::b;
  std::int64_t turn_bytes_ = 0;
  std::int64_t next_byte_ = 0;
};

}  // namespace clsweep
