// A loader layer that makes a real driver answer as AMD's does for a Radeon RX 7900. RADEON names a
// file of OpenCL C that stands in for its matrix instruction, such as units/plain.cl.
#include <fstream>
#include <iterator>

#include "tests/driver/layer.hpp"

namespace {

cl_int platform_info(cl_platform_id platform, cl_platform_info name, std::size_t size, void* value,
                     std::size_t* needed) {
  if (name == CL_PLATFORM_NAME)
    return Answer{size, value, needed}.text("AMD Accelerated Parallel Processing");
  return real.clGetPlatformInfo(platform, name, size, value, needed);
}

cl_int device_info(cl_device_id device, cl_device_info name, std::size_t size, void* value,
                   std::size_t* needed) {
  const Answer answer{size, value, needed};
  switch (name) {
    case CL_DEVICE_NAME:
      return answer.text("gfx1100");
    case CL_DEVICE_TYPE:
      return answer(cl_device_type{CL_DEVICE_TYPE_GPU});
    case CL_DEVICE_LOCAL_MEM_TYPE:
      return answer(cl_device_local_mem_type{CL_LOCAL});
    case CL_DEVICE_LOCAL_MEM_SIZE:
      return answer(cl_ulong{64 << 10});
    case CL_DEVICE_MAX_WORK_GROUP_SIZE:
      return answer(std::size_t{256});
    default:
      return real.clGetDeviceInfo(device, name, size, value, needed);
  }
}

void insert_stand_in(std::string& source) {
  // That is where units/blocks.cl starts.
  if (const auto at = source.find("#define BLOCK_SUMS"); at != std::string::npos) {
    std::ifstream file(setting("RADEON"));
    source.insert(at, std::string(std::istreambuf_iterator<char>(file), {}));
  }
}

}  // namespace

void intercept(cl_icd_dispatch& ours) {
  ours.clGetPlatformInfo = platform_info;
  ours.clGetDeviceInfo = device_info;
  ours.clCreateProgramWithSource = create_edited_program<insert_stand_in>;
}
