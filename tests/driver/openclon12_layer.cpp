// A loader layer that makes a real driver answer as OpenCLOn12's source says it does. ON12 is:
//
//   gpu          the real device, as a GPU
//   warp         Windows' software device
//   no-compiler  CLOn12Compiler.dll is missing
//   late-error   programs that hold the text in FAULT_IN fail to compile, at their first launch
#include <map>
#include <set>

#include "tests/driver/layer.hpp"

namespace {

constexpr cl_ulong max_allocation = 1 << 30;
constexpr double compile_seconds = 0.2;

cl_int platform_info(cl_platform_id platform, cl_platform_info name, std::size_t size, void* value,
                     std::size_t* needed) {
  const std::map<cl_platform_info, std::string> texts{
      {CL_PLATFORM_NAME, "OpenCLOn12"},
      {CL_PLATFORM_VENDOR, "Microsoft"},
      {CL_PLATFORM_VERSION, "OpenCL 3.0 D3D12 Implementation"}};
  if (texts.contains(name)) return Answer{size, value, needed}.text(texts.at(name));
  return real.clGetPlatformInfo(platform, name, size, value, needed);
}

cl_int device_info(cl_device_id device, cl_device_info name, std::size_t size, void* value,
                   std::size_t* needed) {
  const Answer answer{size, value, needed};
  switch (name) {
    case CL_DEVICE_TYPE:
      return answer(cl_device_type{CL_DEVICE_TYPE_GPU});
    case CL_DRIVER_VERSION:
      return answer.text("1.1.0");
    case CL_DEVICE_EXTENSIONS:
      return answer.text("cl_khr_byte_addressable_store cl_khr_global_int32_base_atomics");
    case CL_DEVICE_MAX_COMPUTE_UNITS:
      return answer(cl_uint{1});
    case CL_DEVICE_LOCAL_MEM_TYPE:
      return answer(cl_device_local_mem_type{CL_LOCAL});
    case CL_DEVICE_LOCAL_MEM_SIZE:
      return answer(cl_ulong{32 << 10});
    case CL_DEVICE_MAX_WORK_GROUP_SIZE:
      return answer(std::size_t{1024});
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
      return answer(max_allocation);
    case CL_DEVICE_DOUBLE_FP_CONFIG:
      return answer(cl_device_fp_config{0});
    default:
      if (name == CL_DEVICE_NAME && setting("ON12") == "warp")
        return answer.text("Microsoft Basic Render Driver");
      return real.clGetDeviceInfo(device, name, size, value, needed);
  }
}

cl_mem create_buffer(cl_context context, cl_mem_flags flags, std::size_t size, void* host,
                     cl_int* status) {
  if (size <= max_allocation) return real.clCreateBuffer(context, flags, size, host, status);
  if (status != nullptr) *status = CL_INVALID_BUFFER_SIZE;
  return nullptr;
}

cl_int build(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
             void (*notify)(cl_program, void*), void* data) {
  if (setting("ON12") == "no-compiler") return CL_COMPILER_NOT_AVAILABLE;
  return real.clBuildProgram(program, count, devices, options, notify, data);
}

// Only its event tells that a launch has failed.
void fail_late(cl_command_queue queue, cl_event* event) {
  if (event == nullptr) return;
  cl_context context = nullptr;
  real.clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(void*), static_cast<void*>(&context),
                             nullptr);
  *event = real.clCreateUserEvent(context, nullptr);
  real.clSetUserEventStatus(*event, CL_BUILD_PROGRAM_FAILURE);
}

cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
              const std::size_t* offset, const std::size_t* global, const std::size_t* local,
              cl_uint wait_count, const cl_event* waits, cl_event* event) {
  static std::set<std::pair<cl_program, std::size_t>> compiled;
  if (setting("ON12") == "late-error" && is_affected(program_of(kernel))) {
    fail_late(queue, event);
    return CL_SUCCESS;
  }
  if (compiled.emplace(program_of(kernel), local == nullptr ? 0 : *local).second)
    sleep_for(compile_seconds);
  return real.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, wait_count,
                                     waits, event);
}

cl_int event_time(cl_event event, cl_profiling_info name, std::size_t size, void* value,
                  std::size_t* needed) {
  const cl_int status = real.clGetEventProfilingInfo(event, name, size, value, needed);
  if (status == CL_SUCCESS && value != nullptr) *static_cast<cl_ulong*>(value) /= 1000;
  return status;
}

}  // namespace

void intercept(cl_icd_dispatch& ours) {
  if (setting("ON12").empty()) return;
  ours.clGetPlatformInfo = platform_info;
  ours.clGetDeviceInfo = device_info;
  ours.clCreateBuffer = create_buffer;
  ours.clCreateProgramWithSource = create_edited_program<ask_for_inlining>;
  ours.clBuildProgram = build;
  ours.clEnqueueNDRangeKernel = launch;
  ours.clGetEventProfilingInfo = event_time;
}
