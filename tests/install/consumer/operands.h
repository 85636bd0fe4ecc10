/* Three square matrices on the first device, for the C and the C++ consumer. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

enum { SIDE = 32 };

struct operands {
  cl_command_queue queue;
  cl_mem a, b, c;
};

static cl_mem filled(cl_context context, float value) {
  float values[SIDE * SIDE];
  for (int i = 0; i < SIDE * SIDE; ++i) values[i] = value;
  return clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof values, values, NULL);
}

static struct operands make_operands(void) {
  cl_platform_id platform = NULL;
  cl_device_id device = NULL;
  clGetPlatformIDs(1, &platform, NULL);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  const struct operands made = {clCreateCommandQueue(context, device, 0, NULL), filled(context, 2),
                                filled(context, 3), filled(context, 0)};
  return made;
}

static int wrong_elements(const struct operands* operands) {
  float values[SIDE * SIDE] = {0};
  int wrong = 0;
  clEnqueueReadBuffer(operands->queue, operands->c, CL_TRUE, 0, sizeof values, values, 0, NULL,
                      NULL);
  for (int i = 0; i < SIDE * SIDE; ++i) wrong += values[i] != 2 * 3 * SIDE;
  return wrong;
}
