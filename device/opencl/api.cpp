#include "device/opencl/api.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace clsweep::opencl {
namespace {

const char* meaning(cl_int status) {
  switch (status) {
    case CL_DEVICE_NOT_AVAILABLE:
      return ": the device is not available";
    case CL_COMPILER_NOT_AVAILABLE:
      return ": the driver has no compiler";
    case CL_BUILD_PROGRAM_FAILURE:
      return ": the program does not compile";
    case CL_INVALID_KERNEL_NAME:
      return ": the program has no kernel of that name";
    case CL_INVALID_ARG_INDEX:
      return ": the kernel takes fewer arguments";
    case CL_INVALID_KERNEL_ARGS:
      return ": the kernel takes more arguments";
    case CL_INVALID_ARG_SIZE:
    case CL_INVALID_ARG_VALUE:
      return ": an argument has another type in the kernel";
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
    case CL_INVALID_BUFFER_SIZE:
      return ": the device's memory is too small";
    case CL_OUT_OF_RESOURCES:
      return ": out of resources";
    case CL_OUT_OF_HOST_MEMORY:
      return ": out of host memory";
    case CL_INVALID_COMMAND_QUEUE:
      return ": the queue is not valid";
    case CL_INVALID_MEM_OBJECT:
      return ": a buffer is not valid";
    case CL_INVALID_WORK_GROUP_SIZE:
      return ": the work-group is too large for this kernel";
    case CL_INVALID_EVENT_WAIT_LIST:
      return ": the wait list is not valid";
    default:
      return "";
  }
}

}  // namespace

Error::Error(cl_int status, const std::string& call)
    : std::runtime_error(fmt::format("{} returned {}{}", call, status, meaning(status))),
      status_(status) {}

bool is_refusal(const Error& error) {
  switch (error.status()) {
    case CL_DEVICE_NOT_AVAILABLE:
    case CL_INVALID_COMMAND_QUEUE:
    case CL_INVALID_CONTEXT:
    case CL_INVALID_EVENT:
    case CL_INVALID_EVENT_WAIT_LIST:
    case CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST:
    case CL_INVALID_MEM_OBJECT:
    case CL_MISALIGNED_SUB_BUFFER_OFFSET:
      return false;
    default:
      return true;
  }
}

void hold_back_until(cl_command_queue queue, cl_event event) {
  if (event != nullptr) clEnqueueBarrierWithWaitList(queue, 1, &event, nullptr);
}

Buffer create_buffer(cl_context context, std::size_t bytes) {
  return create<Buffer>("clCreateBuffer", clCreateBuffer, context, cl_mem_flags{CL_MEM_READ_WRITE},
                        std::max<std::size_t>(bytes, 1), nullptr);
}

Buffer create_image(cl_context context, std::size_t width, std::size_t height,
                    cl_channel_type channel) {
  const cl_image_format format{CL_RGBA, channel};
  cl_image_desc shape{};
  shape.image_type = CL_MEM_OBJECT_IMAGE2D;
  shape.image_width = width;
  shape.image_height = height;
  return create<Buffer>("clCreateImage", clCreateImage, context, cl_mem_flags{CL_MEM_READ_WRITE},
                        &format, &shape, nullptr);
}

}  // namespace clsweep::opencl
