#include "tests/driver/layer.hpp"

#include <cstring>
#include <thread>

cl_icd_dispatch real;

std::string setting(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

void sleep_for(double seconds) {
  std::this_thread::sleep_for(std::chrono::duration<double>(seconds));
}

cl_program program_of(cl_kernel kernel) {
  cl_program program = nullptr;
  real.clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof(void*), static_cast<void*>(&program),
                       nullptr);
  return program;
}

bool is_affected(cl_program program) {
  const auto text = [&](cl_program_info name) {
    std::size_t size = 0;
    real.clGetProgramInfo(program, name, 0, nullptr, &size);
    std::string answer(size, '\0');
    real.clGetProgramInfo(program, name, size, answer.data(), nullptr);
    return answer;
  };
  cl_device_id device = nullptr;
  real.clGetProgramInfo(program, CL_PROGRAM_DEVICES, sizeof(void*), static_cast<void*>(&device),
                        nullptr);
  std::string options(4096, '\0');
  real.clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_OPTIONS, options.size(),
                             options.data(), nullptr);
  // One that was made from a binary has only its kernels' names.
  const std::string known =
      text(CL_PROGRAM_SOURCE) + "kernel void " + text(CL_PROGRAM_KERNEL_NAMES) + options;
  return known.find(setting("FAULT_IN")) != std::string::npos;
}

void ask_for_inlining(std::string& source) {
  const std::string line = "#define DRIVER_INLINES\n";
  if (const auto at = source.find(line); at != std::string::npos) source.erase(at, line.size());
}

cl_int Answer::bytes(const void* first, std::size_t count) const {
  if (value != nullptr) std::memcpy(value, first, std::min(size, count));
  if (needed != nullptr) *needed = count;
  return CL_SUCCESS;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
[[gnu::visibility("default")]] cl_int clGetLayerInfo(cl_layer_info /*name*/, std::size_t size,
                                                     void* value, std::size_t* needed) {
  return Answer{size, value, needed}(cl_layer_api_version{CL_LAYER_API_VERSION_100});
}

[[gnu::visibility("default")]] cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch* beneath,
                                                  cl_uint* our_entries,
                                                  const cl_icd_dispatch** ours) {
  static cl_icd_dispatch changed;
  *our_entries = std::min<cl_uint>(entries, sizeof real / sizeof(void*));
  std::memcpy(&real, beneath, *our_entries * sizeof(void*));
  changed = real;
  intercept(changed);
  *ours = &changed;
  return CL_SUCCESS;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
