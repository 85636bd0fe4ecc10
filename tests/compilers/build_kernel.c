// Builds programs for the first OpenCL device. It reads a line "SOURCE<tab>KERNEL<tab>OPTIONS" for
// each, since a driver takes longer to start than to build one. Each answer ends with a line that
// is "== built" or "== refused".
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

enum { patience_seconds = 900 };

static bool build(cl_context context, cl_device_id device, const char* path, const char* name,
                  const char* options) {
  static char text[1 << 24];
  FILE* file = fopen(path, "r");
  if (!file) return perror(path), false;
  const size_t size = fread(text, 1, sizeof text, file);
  fclose(file);
  cl_program program = clCreateProgramWithSource(context, 1, &(const char*){text}, &size, NULL);
  clBuildProgram(program, 1, &device, options, NULL, NULL);
  cl_kernel kernel = clCreateKernel(program, name, NULL);
  if (kernel) {
    cl_ulong bytes = 0;
    size_t items = 0;
    clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_PRIVATE_MEM_SIZE, sizeof bytes, &bytes,
                             NULL);
    clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_WORK_GROUP_SIZE, sizeof items, &items, NULL);
    printf("== private bytes: %lu\n== largest group: %zu\n", bytes, items);
    clReleaseKernel(kernel);
  } else {
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof text, text, NULL);
    puts(text);
  }
  clReleaseProgram(program);
  return kernel;
}

int main(void) {
  cl_platform_id platform;
  cl_device_id device;
  if (clGetPlatformIDs(1, &platform, NULL) ||
      clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL))
    return puts("there is no device"), 1;
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  // Listings come on both streams.
  setvbuf(stdout, NULL, _IOLBF, 0);
  puts("== ready");
  char path[4096], name[256], options[4096];
  while (scanf(" %4095[^\t]\t%255[^\t]\t%4095[^\n]", path, name, options) == 3) {
    alarm(patience_seconds);
    puts(build(context, device, path, name, options) ? "== built" : "== refused");
    alarm(0);
  }
}
