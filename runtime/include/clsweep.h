/* libclsweep: runs tuned GEMM and convolution kernels on your own OpenCL queue and buffers.
 *
 * Every function is safe from many threads, returns a status, and never waits for the device.
 * Descriptors start with their own size so that later releases can add fields: fill them with the
 * _init functions. docs/api.md is the reference. */
#ifndef CLSWEEP_H
#define CLSWEEP_H

#include <CL/cl.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(modernize-*,performance-enum-size): this is C */

typedef enum clsweep_status {
  CLSWEEP_OK = 0,
  CLSWEEP_INVALID_ARGUMENT = 1,
  CLSWEEP_UNSUPPORTED = 2, /* no kernel can serve the call, or the driver has refused them all */
  CLSWEEP_OPENCL_ERROR = 3,
  CLSWEEP_OUT_OF_MEMORY = 4,
  CLSWEEP_INTERNAL_ERROR = 5,
  CLSWEEP_NO_ANSWER = 6 /* only from clsweep_wait_for_server */
} clsweep_status;

typedef enum clsweep_type {
  CLSWEEP_F32 = 0,
  CLSWEEP_F64 = 1,
  CLSWEEP_F16 = 2,
  CLSWEEP_BF16 = 3,
  CLSWEEP_TF32 = 4,   /* stored as f32; products may keep only 10 bits of each factor's mantissa */
  CLSWEEP_I8_I32 = 5, /* i8 in and i32 out; alpha and beta must be whole numbers */
  CLSWEEP_I8_I8 = 6,  /* i8 in and out: scaled by alpha, rounded to even and saturated */
  CLSWEEP_I8_F32 = 7,
  CLSWEEP_I8_F16 = 8
} clsweep_type;

/* The type of B. f16 and bf16 go with f32. The others are GGUF's blocks, byte for byte: they run
 * along k, and go with f32, f16 or bf16. */
typedef enum clsweep_weights {
  CLSWEEP_B_AS_A = 0,
  CLSWEEP_B_F16 = 1,
  CLSWEEP_B_BF16 = 2,
  CLSWEEP_B_Q8_0 = 3,
  CLSWEEP_B_Q4_0 = 4,
  CLSWEEP_B_Q5_0 = 5,
  CLSWEEP_B_Q4_K = 6,
  CLSWEEP_B_Q6_K = 7
} clsweep_weights;

typedef enum clsweep_layout { CLSWEEP_ROW_MAJOR = 0, CLSWEEP_COLUMN_MAJOR = 1 } clsweep_layout;

/* The bias has the type of A. For i8 it is i32, or f32 if C is f32 or f16. */
typedef enum clsweep_bias {
  CLSWEEP_NO_BIAS = 0,
  CLSWEEP_BIAS_PER_COLUMN = 1,
  CLSWEEP_BIAS_PER_ROW = 2
} clsweep_bias;

typedef enum clsweep_activation {
  CLSWEEP_NO_ACTIVATION = 0,
  CLSWEEP_RELU = 1,
  CLSWEEP_RELU6 = 2,
  CLSWEEP_TANH = 3,
  CLSWEEP_SIGMOID = 4,
  CLSWEEP_GELU = 5,
  CLSWEEP_SILU = 6,
  CLSWEEP_GELU_TANH = 7,
  CLSWEEP_LEAKY_RELU = 8, /* with the call's slope */
  CLSWEEP_HARDSWISH = 9,
  CLSWEEP_MISH = 10
} clsweep_activation;

/* Filters are KCRS with the first, and KRSC with the second. */
typedef enum clsweep_image_layout { CLSWEEP_NCHW = 0, CLSWEEP_NHWC = 1 } clsweep_image_layout;

/* A pass writes the output, the input's gradient or the filter's gradient. */
typedef enum clsweep_pass {
  CLSWEEP_FORWARD = 0,
  CLSWEEP_BACKWARD_DATA = 1,
  CLSWEEP_BACKWARD_FILTER = 2
} clsweep_pass;

/* An operand that does not change between calls, such as a layer's weights. A plan can prepare it.
 */
typedef enum clsweep_constant {
  CLSWEEP_NO_CONSTANT = 0,
  CLSWEEP_CONSTANT_A = 1,
  CLSWEEP_CONSTANT_B = 2
} clsweep_constant;

/* As a leading dimension or a batch stride: no gap. */
#define CLSWEEP_DENSE (-1)

/* Holds configs, built programs and scratch memory. NULL stands for one that the process shares. */
typedef struct clsweep_handle_s* clsweep_handle;
/* Fixes the configs of one problem and of all smaller ones, and the size of their scratch memory.
 */
typedef struct clsweep_plan_s* clsweep_plan;

/* NULL or a negative number leaves a setting to the environment; "" turns a source off. */
typedef struct clsweep_options {
  size_t size;
  const char* server;          /* CLSWEEP_SERVER */
  const char* token;           /* CLSWEEP_TOKEN */
  const char* database;        /* CLSWEEP_DB */
  const char* cache;           /* CLSWEEP_CACHE */
  int32_t verbose;             /* CLSWEEP_VERBOSE */
  int32_t server_timeout_ms;   /* CLSWEEP_SERVER_TIMEOUT_MS: the first call's wait, else 200 */
  const char* record;          /* CLSWEEP_RECORD */
  int64_t cache_limit_bytes;   /* CLSWEEP_CACHE_LIMIT, which 0 leaves it to as well */
  int64_t build_in_background; /* CLSWEEP_BUILD_IN_BACKGROUND, likewise: 1 turns it on */
} clsweep_options;

/* C (m x n) = activation(alpha * scale * A (m x k) * B (k x n) + beta * C + bias), `batch` times.
 * Leading dimensions, strides and offsets count elements. */
typedef struct clsweep_gemm_desc {
  size_t size;
  int64_t m, n, k, batch;
  int32_t type;   /* clsweep_type */
  int32_t layout; /* clsweep_layout */
  int32_t transpose_a, transpose_b;
  int32_t bias;       /* clsweep_bias */
  int32_t activation; /* clsweep_activation */
  int64_t lda, ldb, ldc;
  int64_t stride_a, stride_b, stride_c; /* 0 shares one A or B across the batch */
  size_t scratch_limit;                 /* in bytes */
  int64_t constant;                     /* clsweep_constant */
  /* If any is not 0, a plan builds the programs of all sizes from these up when it is made. A 0
   * stands for the size above. */
  int64_t min_m, min_n, min_k, min_batch;
  int32_t b_type;    /* clsweep_weights */
  int32_t scale;     /* clsweep_bias: an f32 factor for each column or row of an i8 product */
  int64_t half_sums; /* 1 allows a CLSWEEP_F16 product to keep its running sums in f16 */
} clsweep_gemm_desc;

typedef struct clsweep_gemm_args {
  size_t size;
  cl_mem a, b, c, bias;
  size_t offset_a, offset_b, offset_c, offset_bias;
  double alpha, beta; /* C is not read if beta is 0, nor A and B if alpha is 0 */
  int64_t batch;      /* at most the descriptor's; 0 for all of it */
  cl_mem scratch;     /* NULL to let the library provide it */
  size_t wait_count;
  const cl_event* wait_list;
  cl_event* event; /* if not NULL, receives an event that the caller releases */
  /* At most the descriptor's; 0 for all of it. Leading dimensions and strides stay as described. */
  int64_t m, n, k;
  cl_mem scale;
  size_t offset_scale;
  double slope; /* of CLSWEEP_LEAKY_RELU */
} clsweep_gemm_args;

/* written = activation(alpha * convolution + beta * written + bias), on dense tensors. */
typedef struct clsweep_conv_desc {
  size_t size;
  int64_t n, c, h, w; /* the input */
  int64_t k, r, s;    /* output channels, and the filter's height and width */
  int64_t stride_h, stride_w, dilation_h, dilation_w;
  int64_t pad_top, pad_left, pad_bottom, pad_right;
  int64_t groups;
  int32_t type;                /* CLSWEEP_F32, CLSWEEP_TF32, CLSWEEP_F16 or CLSWEEP_BF16 */
  int32_t layout;              /* clsweep_image_layout */
  int32_t pass;                /* clsweep_pass */
  int32_t bias;                /* 1 for a value for each written channel; not in backward-filter */
  int32_t activation;          /* clsweep_activation; not in backward-filter */
  int32_t forbid_winograd;     /* 1 for the rounding errors of direct sums only */
  size_t scratch_limit;        /* in bytes */
  int64_t constant_filter;     /* 1 if it does not change between calls; not in backward-filter */
  int64_t min_n, min_h, min_w; /* as in clsweep_gemm_desc */
} clsweep_conv_desc;

/* In a backward pass, `output` and the tensor that is written hold gradients. The fields from
 * `alpha` to `event` are those of clsweep_gemm_args, with `batch` standing for n. */
typedef struct clsweep_conv_args {
  size_t size;
  cl_mem input, filter, output, bias;
  size_t offset_input, offset_filter, offset_output, offset_bias;
  double alpha, beta;
  int64_t batch;
  cl_mem scratch;
  size_t wait_count;
  const cl_event* wait_list;
  cl_event* event;
  int64_t h, w; /* at most the descriptor's; 0 for all of it. The tensors are dense at this size */
  double slope; /* of CLSWEEP_LEAKY_RELU */
} clsweep_conv_args;

typedef struct clsweep_prepare_args {
  size_t size;
  cl_mem operand; /* the constant one, as the descriptor has it */
  size_t offset;
  cl_mem memory; /* of the plan's prepared_bytes; NULL to let the plan provide it */
  size_t wait_count;
  const cl_event* wait_list;
  cl_event* event; /* if not NULL, receives an event that the caller releases */
} clsweep_prepare_args;

/* For a plan that is made from the notation. */
typedef struct clsweep_plan_options {
  size_t size;
  size_t scratch_limit;    /* in bytes */
  int64_t forbid_winograd; /* as in clsweep_conv_desc */
} clsweep_plan_options;

/* Where one tensor of a call lies. The numbers count elements. CLSWEEP_DENSE leaves no gap at the
 * call's sizes. Only A, B and C take another leading dimension or batch stride. */
typedef struct clsweep_tensor {
  cl_mem buffer;
  size_t offset;
  int64_t ld, stride;
} clsweep_tensor;

/* The rest of a call on an array of tensors. The fields are as in clsweep_gemm_args. */
typedef struct clsweep_run_args {
  size_t size;
  double alpha, beta, slope;
  int64_t sizes[4]; /* m, n, k and batch, or n, h and w: at most the plan's; 0 for all of it */
  cl_mem scratch;
} clsweep_run_args;

/* Of the descriptor's own sizes. The strings last until the plan is refreshed, prepared or
 * destroyed. */
typedef struct clsweep_plan_info {
  size_t size;
  const char* family;
  const char* config;
  const char* match;    /* exact, nearest, related or default */
  size_t scratch_bytes; /* enough for any offsets, and any sizes up to the descriptor's */
  /* What clsweep_plan_prepare would fill now. It is 0 with no constant operand, and 1 if the copy
   * is an image, which the plan always provides itself. */
  size_t prepared_bytes;
} clsweep_plan_info;

static inline void clsweep_options_init(clsweep_options* options) {
  memset(options, 0, sizeof *options);
  options->size = sizeof *options;
  options->verbose = options->server_timeout_ms = -1;
}

/* One dense, row-major f32 product. */
static inline void clsweep_gemm_desc_init(clsweep_gemm_desc* desc, int64_t m, int64_t n,
                                          int64_t k) {
  memset(desc, 0, sizeof *desc);
  desc->size = sizeof *desc;
  desc->m = m;
  desc->n = n;
  desc->k = k;
  desc->batch = 1;
  desc->lda = desc->ldb = desc->ldc = CLSWEEP_DENSE;
  desc->stride_a = desc->stride_b = desc->stride_c = CLSWEEP_DENSE;
  desc->scratch_limit = SIZE_MAX;
}

/* C = A * B. */
static inline void clsweep_gemm_args_init(clsweep_gemm_args* args, cl_mem a, cl_mem b, cl_mem c) {
  memset(args, 0, sizeof *args);
  args->size = sizeof *args;
  args->a = a;
  args->b = b;
  args->c = c;
  args->alpha = 1;
}

/* The forward pass in f32 and NCHW, with no stride, padding, dilation or groups. */
static inline void clsweep_conv_desc_init(clsweep_conv_desc* desc, int64_t n, int64_t c, int64_t h,
                                          int64_t w, int64_t k, int64_t r, int64_t s) {
  memset(desc, 0, sizeof *desc);
  desc->size = sizeof *desc;
  desc->n = n;
  desc->c = c;
  desc->h = h;
  desc->w = w;
  desc->k = k;
  desc->r = r;
  desc->s = s;
  desc->stride_h = desc->stride_w = desc->dilation_h = desc->dilation_w = desc->groups = 1;
  desc->scratch_limit = SIZE_MAX;
}

static inline void clsweep_conv_args_init(clsweep_conv_args* args, cl_mem input, cl_mem filter,
                                          cl_mem output) {
  memset(args, 0, sizeof *args);
  args->size = sizeof *args;
  args->input = input;
  args->filter = filter;
  args->output = output;
  args->alpha = 1;
}

static inline void clsweep_prepare_args_init(clsweep_prepare_args* args, cl_mem operand) {
  memset(args, 0, sizeof *args);
  args->size = sizeof *args;
  args->operand = operand;
}

static inline void clsweep_plan_options_init(clsweep_plan_options* options) {
  memset(options, 0, sizeof *options);
  options->size = sizeof *options;
  options->scratch_limit = SIZE_MAX;
}

static inline void clsweep_run_args_init(clsweep_run_args* args) {
  memset(args, 0, sizeof *args);
  args->size = sizeof *args;
  args->alpha = 1;
}

/* For other languages, which cannot call inline functions. Each fills exactly `size` bytes, the
 * size of the caller's own struct, which may be that of an earlier or a later release. */
clsweep_status clsweep_options_init_sized(clsweep_options* options, size_t size);
clsweep_status clsweep_gemm_desc_init_sized(clsweep_gemm_desc* desc, size_t size, int64_t m,
                                            int64_t n, int64_t k);
clsweep_status clsweep_gemm_args_init_sized(clsweep_gemm_args* args, size_t size, cl_mem a,
                                            cl_mem b, cl_mem c);
clsweep_status clsweep_conv_desc_init_sized(clsweep_conv_desc* desc, size_t size, int64_t n,
                                            int64_t c, int64_t h, int64_t w, int64_t k, int64_t r,
                                            int64_t s);
clsweep_status clsweep_conv_args_init_sized(clsweep_conv_args* args, size_t size, cl_mem input,
                                            cl_mem filter, cl_mem output);
clsweep_status clsweep_prepare_args_init_sized(clsweep_prepare_args* args, size_t size,
                                               cl_mem operand);
clsweep_status clsweep_plan_options_init_sized(clsweep_plan_options* options, size_t size);
clsweep_status clsweep_run_args_init_sized(clsweep_run_args* args, size_t size);

const char* clsweep_version(void);
/* Why this thread's last failed call failed. */
const char* clsweep_last_error(void);

/* `options` may be NULL. A plan may outlive its handle. */
clsweep_status clsweep_create(const clsweep_options* options, clsweep_handle* handle);
void clsweep_destroy(clsweep_handle handle);
/* Lets go of the context, its queues and its memory. Plans hold theirs until destroyed. */
clsweep_status clsweep_release_context(clsweep_handle handle, cl_context context);
/* The library talks to its server in the background. This reports the misses now, and waits until
 * the server's present configs have arrived and been built. With no server it does nothing. */
clsweep_status clsweep_wait_for_server(clsweep_handle handle, int32_t timeout_ms);

clsweep_status clsweep_gemm(clsweep_handle handle, cl_command_queue queue,
                            const clsweep_gemm_desc* desc, const clsweep_gemm_args* args);
clsweep_status clsweep_conv(clsweep_handle handle, cl_command_queue queue,
                            const clsweep_conv_desc* desc, const clsweep_conv_args* args);

/* The plan runs on any queue with the same context and device as `queue`. */
clsweep_status clsweep_plan_gemm(clsweep_handle handle, cl_command_queue queue,
                                 const clsweep_gemm_desc* desc, clsweep_plan* plan);
clsweep_status clsweep_plan_run_gemm(clsweep_plan plan, cl_command_queue queue,
                                     const clsweep_gemm_args* args);
clsweep_status clsweep_plan_conv(clsweep_handle handle, cl_command_queue queue,
                                 const clsweep_conv_desc* desc, clsweep_plan* plan);
clsweep_status clsweep_plan_run_conv(clsweep_plan plan, cl_command_queue queue,
                                     const clsweep_conv_args* args);
/* For a framework that sizes its memory before it has a queue. */
clsweep_status clsweep_plan_gemm_in_context(clsweep_handle handle, cl_context context,
                                            cl_device_id device, const clsweep_gemm_desc* desc,
                                            clsweep_plan* plan);
clsweep_status clsweep_plan_conv_in_context(clsweep_handle handle, cl_context context,
                                            cl_device_id device, const clsweep_conv_desc* desc,
                                            clsweep_plan* plan);
/* From the notation, such as "gemm m=1..512 n=768 k=768 tb=1 const=b". The programs of all sizes in
 * a range are built now. `options` may be NULL. */
clsweep_status clsweep_plan_problem(clsweep_handle handle, cl_command_queue queue,
                                    const char* problem, const clsweep_plan_options* options,
                                    clsweep_plan* plan);
/* Runs any plan. The tensors are A, B, C, the bias and the scale, or the input, the filter, the
 * output and the bias. Those at the end that the problem lacks may be left out. `args` may be NULL,
 * and the last three parameters are as in OpenCL's own calls. */
clsweep_status clsweep_plan_run(clsweep_plan plan, cl_command_queue queue, size_t tensor_count,
                                const clsweep_tensor* tensors, const clsweep_run_args* args,
                                size_t wait_count, const cl_event* wait_list, cl_event* event);
/* A single call, like clsweep_gemm and clsweep_conv, with the parameters of the last two. */
clsweep_status clsweep_run_problem(clsweep_handle handle, cl_command_queue queue,
                                   const char* problem, const clsweep_plan_options* options,
                                   size_t tensor_count, const clsweep_tensor* tensors,
                                   const clsweep_run_args* args, size_t wait_count,
                                   const cl_event* wait_list, cl_event* event);
/* Copies the constant operand into the form that the plan's kernels read fastest. Calls that pass
 * NULL for it then read the copy, and must come after this one, as after any write to a buffer. */
clsweep_status clsweep_plan_prepare(clsweep_plan plan, cl_command_queue queue,
                                    const clsweep_prepare_args* args);
/* Set info->size first. */
clsweep_status clsweep_plan_get_info(clsweep_plan plan, clsweep_plan_info* info);
/* Takes the best config that the database has, or that the server has sent by now. The size of the
 * scratch memory may change. A prepared plan keeps to configs that can read its copy. */
clsweep_status clsweep_plan_refresh(clsweep_plan plan);
void clsweep_plan_destroy(clsweep_plan plan);

/* NOLINTEND(modernize-*,performance-enum-size) */

#ifdef __cplusplus
}
#endif

#endif
