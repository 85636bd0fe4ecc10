/* Runs the launches of case.h on small integers, and checks the result. See README.txt. */
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SLOPE 0.25

enum type { f32, f64, f16, bf16, tf32, i8, i32, quantised };

/* The first five are tensors: two inputs, the output, the bias and the scale. */
enum { scratch = 5, prepared_copy, buffer_count };

/* Offsets and sizes count elements. */
struct tensor {
  enum type type;
  size_t block_values, block_bytes, offset, size;
  float* values;
};
struct direction {
  long image, filter, result, stride, dilation, pad;
};
struct part {
  size_t tensor, outer, channel, y, x;
};

#include "case.h"

static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static cl_program program;
static cl_kernel kernel;
static cl_mem buffers[buffer_count];
static cl_uint next_argument;
static cl_int status;

static void check(cl_int result, const char* call) {
  if (result == CL_SUCCESS) return;
  printf("%s returned %d\n", call, result);
  exit(2);
}

static void* zeroed(size_t bytes) {
  void* memory = calloc(bytes + 1, 1);
  check(memory ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY, "calloc");
  return memory;
}

/* The device of that name on the platform, or else its first. */
static void open_device(const char* platform_name) {
  cl_platform_id platforms[64];
  cl_uint platform_count = 0;
  char name[1024];
  check(clGetPlatformIDs(64, platforms, &platform_count), "clGetPlatformIDs");
  for (cl_uint p = 0; p < platform_count && p < 64; ++p) {
    cl_device_id devices[64];
    cl_uint count = 0;
    clGetPlatformInfo(platforms[p], CL_PLATFORM_NAME, sizeof name, name, NULL);
    if (strstr(name, platform_name))
      clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, 64, devices, &count);
    for (cl_uint d = 0; d < count && d < 64; ++d) {
      clGetDeviceInfo(devices[d], CL_DEVICE_NAME, sizeof name, name, NULL);
      if (!device || strstr(name, DEVICE)) device = devices[d];
    }
  }
  check(device ? CL_SUCCESS : CL_DEVICE_NOT_FOUND, "the search for the platform");
  context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
  check(status, "clCreateContext");
  queue = clCreateCommandQueue(context, device, 0, &status);
  check(status, "clCreateCommandQueue");
}

/* Only for -1, 0 and 1. */
static void store(enum type type, void* data, size_t at, int value) {
  const int sign = value < 0 ? 0x8000 : 0;
  if (type == f32 || type == tf32) ((float*)data)[at] = (float)value;
  if (type == f64) ((double*)data)[at] = value;
  if (type == f16) ((uint16_t*)data)[at] = (uint16_t)(value ? sign | 0x3c00 : 0);
  if (type == bf16) ((uint16_t*)data)[at] = (uint16_t)(value ? sign | 0x3f80 : 0);
  if (type == i8) ((int8_t*)data)[at] = (int8_t)value;
  if (type == i32) ((int32_t*)data)[at] = value;
}

static double fetch(enum type type, const void* data, size_t at) {
  if (type == f32 || type == tf32) return ((const float*)data)[at];
  if (type == f64) return ((const double*)data)[at];
  if (type == i8) return ((const int8_t*)data)[at];
  if (type == i32) return ((const int32_t*)data)[at];
  const int bits = ((const uint16_t*)data)[at], digits = type == f16 ? 10 : 7;
  const int exponent = (bits & 0x7fff) >> digits, bias = type == f16 ? 15 : 127;
  const int fraction = (bits & ((1 << digits) - 1)) + (exponent ? 1 << digits : 0);
  if (exponent == 2 * bias + 1) return NAN;
  return (bits >> 15 ? -1 : 1) * ldexp(fraction, (exponent ? exponent : 1) - bias - digits);
}

static size_t bytes_of(struct tensor tensor) {
  return tensor.size / tensor.block_values * tensor.block_bytes;
}

static void fill(struct tensor* tensor, char* data) {
  static uint32_t random = 1;
  const size_t values = tensor->block_values, bytes = tensor->block_bytes;
  tensor->values = zeroed(tensor->size * sizeof(float));
  for (size_t at = 0; at < tensor->size; at += values) {
    random = random * 1664525u + 1013904223u;
    if (tensor->type == quantised) {
      const size_t block = (random >> 16) % BLOCKS;
      memcpy(data + at / values * bytes, block_bytes + block * bytes, bytes);
      memcpy(tensor->values + at, block_values + block * values, values * sizeof(float));
    } else {
      const int value = (int)((random >> 16) % 3) - 1;
      tensor->values[at] = (float)value;
      store(tensor->type, data, at, value);
    }
  }
}

static void make_buffers(void) {
  for (int i = 0; i < (PREPARED_BYTES ? buffer_count : prepared_copy); ++i) {
    const size_t bytes = 4 + (i < scratch    ? bytes_of(tensors[i])
                              : i == scratch ? SCRATCH_BYTES
                                             : PREPARED_BYTES);
    void* data = zeroed(bytes);
    if (i < scratch) fill(&tensors[i], data);
    /* What must not be read is NaN. */
    if (i >= scratch || (i == 2 && BETA == 0)) memset(data, 0xff, bytes);
    buffers[i] = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, data, &status);
    check(status, "clCreateBuffer");
    free(data);
  }
}

static void load(const char* name) {
  enum { max_bytes = 32 << 20 };
  FILE* file = fopen(name, "rb");
  check(file ? CL_SUCCESS : CL_INVALID_VALUE, name);
  const char* text = zeroed(max_bytes);
  const size_t size = fread((void*)text, 1, max_bytes, file);
  fclose(file);
#if SPIRV
  program = clCreateProgramWithIL(context, text, size, &status);
#else
  program = clCreateProgramWithSource(context, 1, &text, &size, &status);
#endif
  check(status, "clCreateProgram");
}

static void build(const char* options, const char* name) {
  static char log[1 << 16];
  printf("building %s with %s\n", name, options);
  status = clBuildProgram(program, 1, &device, options, NULL, NULL);
  clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
  if (status != CL_SUCCESS) puts(log);
  check(status, "clBuildProgram");
  kernel = clCreateKernel(program, name, &status);
  check(status, "clCreateKernel");
  next_argument = 0;
}

#define SPECIALIZE(id, size, bytes)                                   \
  check(clSetProgramSpecializationConstant(program, id, size, bytes), \
        "clSetProgramSpecializationConstant")
#define ARGUMENT(size, value) \
  check(clSetKernelArg(kernel, next_argument++, size, value), "clSetKernelArg")
#define BUFFER(index) ARGUMENT(sizeof(cl_mem), &buffers[index])
#define HANDLE(memory) ARGUMENT(sizeof(cl_mem), &(cl_mem){memory})
#define VALUE(type, value) pass_value(sizeof(type), &(type){value})
#define QUAD(x, y, z, w) pass_value(sizeof(cl_int4), (cl_int[]){x, y, z, w})
#define LOCAL(bytes) ARGUMENT(bytes, NULL)
#define COUNTERS(count) HANDLE(zeroed_words(count))
#define IMAGE(place, width, height, channel) HANDLE(image_in(&(place), width, height, channel))

/* With BUNDLES_VALUES, a kernel takes all its numbers in one struct, after its other arguments. */
static char bundle[1024];
static size_t bundle_bytes;

static void pass_value(size_t size, const void* value) {
  if (BUNDLES_VALUES) {
    memcpy(bundle + bundle_bytes, value, size);
    bundle_bytes += size;
  } else {
    ARGUMENT(size, value);
  }
}

cl_mem images[2];

/* Makes it when it is first used. */
cl_mem image_in(cl_mem* place, size_t width, size_t height, cl_channel_type channel) {
  const cl_image_format format = {CL_RGBA, channel};
  const cl_image_desc shape = {
      .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = width, .image_height = height};
  if (*place) return *place;
  *place = clCreateImage(context, CL_MEM_READ_WRITE, &format, &shape, NULL, &status);
  check(status, "clCreateImage");
  return *place;
}

cl_mem zeroed_words(size_t count) {
  cl_int status = CL_SUCCESS;
  void* zeros = calloc(count, sizeof(cl_uint));
  cl_mem words =
      clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, count * sizeof(cl_uint), zeros, &status);
  check(status, "clCreateBuffer");
  free(zeros);
  return words;
}

static void launch(cl_uint dimensions, const size_t* global, const size_t* local) {
  if (bundle_bytes > 0) ARGUMENT(bundle_bytes, bundle);
  bundle_bytes = 0;
  cl_event done = NULL;
  puts("launching it");
  check(clEnqueueNDRangeKernel(queue, kernel, dimensions, NULL, global, local, 0, NULL, &done),
        "clEnqueueNDRangeKernel");
  check(clWaitForEvents(1, &done), "clWaitForEvents");
}

static double input(int tensor, size_t at) {
  return tensors[tensor].values[tensors[tensor].offset + at];
}

/* Exits at the first element that is wrong. */
static void judge(const void* output, size_t at, double sum, size_t bias_at) {
  const enum type type = tensors[2].type;
  double x = ALPHA * sum + BETA * input(2, at) + (tensors[3].size ? input(3, bias_at) : 0);
  const double activated[] = {x,
                              fmax(x, 0),
                              fmin(fmax(x, 0), 6),
                              tanh(x),
                              1 / (1 + exp(-x)),
                              x * (1 + erf(x / sqrt(2))) / 2,
                              x / (1 + exp(-x)),
                              x * (1 + tanh(0.7978845608 * (x + 0.044715 * x * x * x))) / 2,
                              x < 0 ? SLOPE * x : x,
                              x * fmin(fmax(x + 3, 0), 6) / 6,
                              x * tanh(log1p(exp(x)))};
  x = activated[ACTIVATION];
  if (type == i8) x = fmin(fmax(nearbyint(x), -128), 127);
  const double tolerance =
      (type == f16 || type == bf16 ? 1e-2 : 1e-4) * (1 + fabs(x)) + (SUMS_DIRECTLY ? 0 : 0.1);
  const double found = fetch(type, output, tensors[2].offset + at);
  if (fabs(found - x) <= tolerance) return;
  printf("WRONG: element %zu of the output is %g, and should be %g\n", at, found, x);
  exit(1);
}

#if CONVOLUTION
static size_t place(struct part part, long outer, long channel, long y, long x) {
  return outer * part.outer + channel * part.channel + y * part.y + x * part.x;
}

/* Every pass adds up the products of two of the three tensors into the third. */
static void add_terms(double* sums, long n, long k, long c, long out_y, long out_x) {
  for (long r = 0; r < down.filter; ++r) {
    for (long s = 0; s < across.filter; ++s) {
      const long y = out_y * down.stride + r * down.dilation - down.pad;
      const long x = out_x * across.stride + s * across.dilation - across.pad;
      if (y < 0 || y >= down.image || x < 0 || x >= across.image) continue;
      size_t at[3];
      at[image.tensor] = place(image, n, k / (K / GROUPS) * (C / GROUPS) + c, y, x);
      at[filter.tensor] = place(filter, k, c, r, s);
      at[result.tensor] = place(result, n, k, out_y, out_x);
      sums[at[2]] += input(0, at[0]) * input(1, at[1]);
    }
  }
}

static void judge_all(const void* output) {
  const size_t size = tensors[2].size - tensors[2].offset;
  double* sums = zeroed(size * sizeof(double));
  for (long n = 0; n < N; ++n)
    for (long k = 0; k < K; ++k)
      for (long c = 0; c < C / GROUPS; ++c)
        for (long y = 0; y < down.result; ++y)
          for (long x = 0; x < across.result; ++x) add_terms(sums, n, k, c, y, x);
  for (size_t at = 0; at < size; ++at)
    judge(output, at, sums[at],
          image.tensor == 2 ? at / image.channel % C : at / result.channel % K);
}
#else
static size_t place(int tensor, size_t matrix, size_t row, size_t column) {
  return matrix * steps[tensor][0] + row * steps[tensor][1] + column * steps[tensor][2];
}

static void judge_all(const void* output) {
  for (size_t b = 0; b < BATCH; ++b) {
    for (size_t m = 0; m < M; ++m) {
      for (size_t n = 0; n < N; ++n) {
        double sum = 0;
        for (size_t k = 0; k < K; ++k)
          sum += input(0, place(0, b, m, k)) * input(1, place(1, b, k, n));
        if (tensors[4].size) sum *= input(4, SCALE_BY_ROW ? m : n);
        judge(output, place(2, b, m, n), sum, BIAS_BY_ROW ? m : n);
      }
    }
  }
}
#endif

int main(int argc, char** argv) {
  setvbuf(stdout, NULL, _IONBF, 0);
  open_device(argc > 1 ? argv[1] : PLATFORM);
  make_buffers();
  LAUNCHES
  const size_t bytes = bytes_of(tensors[2]);
  void* output = zeroed(bytes);
  check(clEnqueueReadBuffer(queue, buffers[2], CL_TRUE, 0, bytes, output, 0, NULL, NULL),
        "clEnqueueReadBuffer");
  judge_all(output);
  puts("right");
  return 0;
}
