#pragma once

#include <clsweep.h>

#include <CL/opencl.hpp>
#include <exception>
#include <string>
#include <string_view>

namespace clsweep::ggml {

// The OpenCL device that serves the process, and the user's settings.
struct Accelerator {
  // Throws if there is none, or if a variable has a bad value.
  Accelerator();

  cl::Device device;
  cl::Context context;
  std::string name;
  bool is_cpu;
  bool shares_memory;  // with the host
  std::size_t largest_buffer;
  std::size_t room_for_weights;
  bool takes_all;  // also the products that the CPU back end would finish sooner
  bool reports;
};

// Throws the library's reason for any status but CLSWEEP_OK.
void require_ok(clsweep_status status);

std::string reason_for(const std::exception& error);

// On standard error, since llama.cpp's tools hide ggml's log.
void tell_user(std::string_view message);

}  // namespace clsweep::ggml
