// A loader layer that makes a real OpenCL driver misbehave.
//
//   FAULT          what goes wrong; the names are in the code below
//   FAULT_IN       only in programs whose source or options hold this text
//   FAULT_SECONDS  how long a slow launch takes
//   FAULT_AFTER    how many of those programs' launches succeed before a launch-error
//   FAULT_LOG      a file that gets a line "EVENT PROCESS START END" for each build and launch
//   FAULT_SAYS     what a crash prints first
//   FAULT_DRIVER, FAULT_PLATFORM  another driver version, another platform name
//   FAULT_NO_SPIRV if set, the device takes no SPIR-V
//   FAULT_GPU      if set, the device is a GPU with memory of its own
#include <unistd.h>

#include <cmath>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <map>
#include <string>
#include <vector>

#include "os/clock.hpp"
#include "tests/driver/layer.hpp"

namespace {

// The places of arguments in kernels/gemm/common/product.cl.
enum ArgumentIndex : std::uint8_t { m_index = 0, k_index = 2, c_index = 12, c_offset_index = 13 };

std::map<cl_kernel, std::map<cl_uint, std::uint64_t>> arguments;
std::map<cl_kernel, cl_mem> outputs;
bool queue_is_spoilt = false;
int launches = 0;
int faulty_launches = 0;

void log_event(const char* event, double start) {
  std::ofstream(setting("FAULT_LOG"), std::ios::app)
      << std::fixed << std::setprecision(6) << event << ' ' << getpid() << ' ' << start << ' '
      << clsweep::now() << '\n';
}

std::string fault_in(cl_program program) { return is_affected(program) ? setting("FAULT") : ""; }

[[noreturn]] void crash() {
  std::cerr << setting("FAULT_SAYS") << "the test driver gives up \xff\n";
  std::abort();
}

cl_int build(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
             void (*notify)(cl_program, void*), void* data) {
  const std::string fault = fault_in(program);
  if (fault == "build-hang") sleep_for(3600);
  if (fault == "build-crash") crash();
  if (fault == "build-error") return CL_BUILD_PROGRAM_FAILURE;
  for (std::vector<std::string> hoard; fault == "build-hog" && hoard.size() < 200;
       sleep_for(0.01)) {
    hoard.emplace_back(16 << 20, 'x');
  }
  const std::string all =
      options + std::string(fault == "false-macros" ? " -Dcl_arm_integer_dot_product_int8=1" : "");
  const double start = clsweep::now();
  const cl_int status = real.clBuildProgram(program, count, devices, all.c_str(), notify, data);
  log_event("build", start);
  return status;
}

cl_int set_argument(cl_kernel kernel, cl_uint index, std::size_t size, const void* value) {
  if (value != nullptr && size <= sizeof(std::uint64_t)) {
    std::memcpy(&(arguments[kernel][index] = 0), value, size);
    if (index == c_index && size == sizeof(cl_mem))
      outputs[kernel] = *static_cast<const cl_mem*>(value);
  }
  return real.clSetKernelArg(kernel, index, size, value);
}

void spoil_output(cl_command_queue queue, cl_kernel kernel, const std::string& fault) {
  const auto& given = arguments[kernel];
  const auto write = [&](std::uint64_t element) {
    const float junk = 12345;
    real.clEnqueueWriteBuffer(queue, outputs[kernel], CL_TRUE, element * sizeof junk, sizeof junk,
                              &junk, 0, nullptr, nullptr);
  };
  const std::uint64_t first = given.at(c_offset_index);
  if (fault == "wrong" || (fault == "wrong-on-odd" && given.at(m_index) % 2 == 1)) write(first);
  if (fault == "wrong-at-times" && launches % 2 == 0) write(first);
  if (fault == "stray-write" && first > 0) {
    write(first - 1);
    queue_is_spoilt = true;
  }
}

cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
              const std::size_t* offset, const std::size_t* global, const std::size_t* local,
              cl_uint wait_count, const cl_event* waits, cl_event* event) {
  const double start = clsweep::now();
  const std::string fault = fault_in(program_of(kernel));
  ++launches;
  if (queue_is_spoilt && fault.empty()) return CL_INVALID_COMMAND_QUEUE;
  if (fault == "launch-hang") sleep_for(3600);
  if (fault == "launch-crash") crash();
  if (fault == "launch-error" && faulty_launches++ >= std::stoi("0" + setting("FAULT_AFTER")))
    return CL_OUT_OF_RESOURCES;
  if (fault == "no-memory-once" && faulty_launches++ == 0) return CL_MEM_OBJECT_ALLOCATION_FAILURE;
  // Some drivers do not check a launch against the limits that they report.
  if (fault == "local-hog" || (fault == "tiny-groups" && local[0] > 1)) crash();
  if (fault == "writes-nothing") return CL_SUCCESS;
  if (fault == "slow" || fault == "spills") sleep_for(std::stod(setting("FAULT_SECONDS")));
  if (fault == "throttled" && std::filesystem::exists(setting("FAULT_LOG") + ".hot"))
    sleep_for(0.002);
  if (fault == "reset") queue_is_spoilt = true;
  if (fault == "dropped-term") {
    const auto k =
        static_cast<cl_int>(std::max<std::uint64_t>(arguments[kernel].at(k_index) - 1, 1));
    real.clSetKernelArg(kernel, k_index, sizeof k, &k);
  }
  const cl_int status = real.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global,
                                                    local, wait_count, waits, event);
  if (!fault.empty() && outputs.contains(kernel)) spoil_output(queue, kernel, fault);
  if (!setting("FAULT_LOG").empty()) {
    real.clFinish(queue);
    log_event("launch", start);
  }
  return status;
}

cl_int kernel_limit(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info name,
                    std::size_t size, void* value, std::size_t* needed) {
  const Answer answer{size, value, needed};
  const std::string fault = fault_in(program_of(kernel));
  const bool understated = fault == "false-limits";
  if (name == CL_KERNEL_WORK_GROUP_SIZE && (understated || fault == "tiny-groups"))
    return answer(std::size_t{1});
  if (name == CL_KERNEL_LOCAL_MEM_SIZE && (understated || fault == "local-hog"))
    return answer(cl_ulong{1} << 30);
  if (name == CL_KERNEL_PRIVATE_MEM_SIZE && fault == "spills") return answer(cl_ulong{8192});
  return real.clGetKernelWorkGroupInfo(kernel, device, name, size, value, needed);
}

cl_int finish(cl_command_queue queue) {
  const cl_int status = real.clFinish(queue);
  return queue_is_spoilt && setting("FAULT") == "reset" ? CL_DEVICE_NOT_AVAILABLE : status;
}

cl_int platform_info(cl_platform_id platform, cl_platform_info name, std::size_t size, void* value,
                     std::size_t* needed) {
  const std::string other = setting("FAULT_PLATFORM");
  if (name == CL_PLATFORM_NAME && !other.empty()) return Answer{size, value, needed}.text(other);
  return real.clGetPlatformInfo(platform, name, size, value, needed);
}

cl_int device_info(cl_device_id device, cl_device_info name, std::size_t size, void* value,
                   std::size_t* needed) {
  const Answer answer{size, value, needed};
  const std::string driver = setting("FAULT_DRIVER");
  const cl_device_type gpu = CL_DEVICE_TYPE_GPU;
  const cl_bool no = CL_FALSE;
  if (name == CL_DRIVER_VERSION && !driver.empty()) return answer.text(driver);
  if (name == CL_DEVICE_IL_VERSION && !setting("FAULT_NO_SPIRV").empty()) return answer.text("");
  if (name == CL_DEVICE_TYPE && !setting("FAULT_GPU").empty()) return answer(gpu);
  if (name == CL_DEVICE_HOST_UNIFIED_MEMORY && !setting("FAULT_GPU").empty()) return answer(no);
  return real.clGetDeviceInfo(device, name, size, value, needed);
}

cl_int event_time(cl_event event, cl_profiling_info name, std::size_t size, void* value,
                  std::size_t* needed) {
  const cl_int status = real.clGetEventProfilingInfo(event, name, size, value, needed);
  if (value != nullptr && setting("FAULT") == "slow") std::memset(value, 0, size);
  return status;
}

}  // namespace

void intercept(cl_icd_dispatch& ours) {
  ours.clBuildProgram = build;
  ours.clSetKernelArg = set_argument;
  ours.clEnqueueNDRangeKernel = launch;
  ours.clGetKernelWorkGroupInfo = kernel_limit;
  ours.clFinish = finish;
  ours.clGetPlatformInfo = platform_info;
  ours.clGetDeviceInfo = device_info;
  ours.clGetEventProfilingInfo = event_time;
}
