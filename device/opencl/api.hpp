// The OpenCL 1.2 C API, with ownership and errors the C++ way.
#pragma once

#include <CL/cl.h>

#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>

namespace clsweep::opencl {

class Error : public std::runtime_error {
 public:
  Error(cl_int status, const std::string& call);

  [[nodiscard]] cl_int status() const { return status_; }

 private:
  cl_int status_;
};

// Whether another kernel might not meet the error: it is not about the queue, an event or a buffer.
bool is_refusal(const Error& error);

inline void check(cl_int status, const char* call) {
  if (status != CL_SUCCESS) throw Error(status, call);
}

template <auto release>
struct Releaser {
  void operator()(auto* object) const { release(object); }
};

template <typename Handle, auto release>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Releaser<release>>;

using Context = Owned<cl_context, clReleaseContext>;
using Queue = Owned<cl_command_queue, clReleaseCommandQueue>;
using Buffer = Owned<cl_mem, clReleaseMemObject>;
using Program = Owned<cl_program, clReleaseProgram>;
using Kernel = Owned<cl_kernel, clReleaseKernel>;
using Event = Owned<cl_event, clReleaseEvent>;

// Calls a clCreate function, whose last parameter receives the status.
template <typename Object>
Object create(const char* call, auto function, auto... arguments) {
  cl_int status = CL_SUCCESS;
  Object object(function(arguments..., &status));
  check(status, call);
  return object;
}

// Calls a clGet...Info function for a value of fixed size.
template <typename Value>
Value info(const char* call, auto function, auto... arguments) {
  Value value{};
  // NOLINTNEXTLINE(bugprone-sizeof-expression): a handle is a pointer
  check(function(arguments..., sizeof(Value), static_cast<void*>(&value), nullptr), call);
  return value;
}

// The same for text, which is empty if the driver has none.
std::string text_info(auto function, auto... arguments) {
  std::size_t size = 0;
  if (function(arguments..., 0, nullptr, &size) != CL_SUCCESS) return "";
  std::string text(size, '\0');
  function(arguments..., size, text.data(), nullptr);
  return text.substr(0, text.find_last_not_of(std::string_view(" \n\0", 3)) + 1);
}

template <typename Value>
Value buffer_info(cl_mem buffer, cl_mem_info name) {
  return info<Value>("clGetMemObjectInfo", clGetMemObjectInfo, buffer, name);
}

// After a routine has broken off on an out-of-order queue, so that whatever takes its place comes
// after the last of its commands. Does nothing for a null event.
void hold_back_until(cl_command_queue queue, cl_event event);

// At least one byte is allocated, since OpenCL has no empty buffers.
Buffer create_buffer(cl_context context, std::size_t bytes);
// With four channels, each of that type.
Buffer create_image(cl_context context, std::size_t width, std::size_t height,
                    cl_channel_type channel);

}  // namespace clsweep::opencl
