#pragma once

#include "kernels/family.hpp"
#include "runtime/executable.hpp"

namespace clsweep {

// Stands in for a constant operand while it is timed. A model's weights come from memory at each
// call, so calls take turns through more data than the device's cache holds.
class ColdCopies {
 public:
  ColdCopies(cl_context context, cl_command_queue queue, const Device& device, double cache_bytes);

  // Makes ready for the prepared copy that the bindings have. Returns false if that is too large
  // for the cache anyway.
  bool fill_for(const Problem& problem, const Preparation& preparation, const Bindings& bindings);
  // Points the bindings at the part that was used longest ago.
  void take_turn(Bindings& bindings);

 private:
  bool fill_buffer(Type type, std::int64_t bytes, cl_mem original);
  bool fill_images(const ImageShape& shape, cl_mem original);

  cl_context context_;
  cl_command_queue queue_;
  std::int64_t bytes_;
  opencl::Buffer buffer_;
  std::optional<Type> type_;  // of what it holds
  Role role_ = Role::b;
  std::int64_t turn_bytes_ = 0;
  std::int64_t next_byte_ = 0;
  bool is_image_ = false;
  std::vector<opencl::Buffer> images_;
  ImageShape shape_;
  std::size_t next_image_ = 0;
};

}  // namespace clsweep
