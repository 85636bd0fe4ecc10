// Preloaded, this holds each build up while the working folder has a file "hold". It makes a file
// "held" when it does, and "built" when such a build has ended.
#include <CL/cl.h>
#include <dlfcn.h>

#include <filesystem>
#include <fstream>
#include <thread>

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id* devices,
                      const char* options, void (*notify)(cl_program, void*), void* data) {
  const bool held = std::filesystem::exists("hold") && std::ofstream("held");
  while (std::filesystem::exists("hold")) std::this_thread::sleep_for(std::chrono::milliseconds(5));
  auto* const real =
      reinterpret_cast<decltype(&clBuildProgram)>(dlsym(RTLD_NEXT, "clBuildProgram"));
  const cl_int status = real(program, count, devices, options, notify, data);
  if (held) std::ofstream("built") << status;
  return status;
}
