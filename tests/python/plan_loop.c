/* The C side of time_calls.py. */
#include <clsweep.h>

static clsweep_plan plan;

clsweep_status make_plan(cl_command_queue queue, int size, cl_mem weights) {
  clsweep_gemm_desc desc;
  clsweep_prepare_args args;
  clsweep_gemm_desc_init(&desc, size, size, size);
  desc.transpose_b = 1;
  desc.bias = CLSWEEP_BIAS_PER_COLUMN;
  desc.constant = CLSWEEP_CONSTANT_B;
  clsweep_prepare_args_init(&args, weights);
  const clsweep_status status = clsweep_plan_gemm(NULL, queue, &desc, &plan);
  return status != CLSWEEP_OK ? status : clsweep_plan_prepare(plan, queue, &args);
}

clsweep_status run_plan(cl_command_queue queue, cl_mem x, cl_mem out, cl_mem bias, int calls) {
  clsweep_status status = CLSWEEP_OK;
  clsweep_gemm_args args;
  clsweep_gemm_args_init(&args, x, NULL, out);
  args.bias = bias;
  while (status == CLSWEEP_OK && calls-- > 0) status = clsweep_plan_run_gemm(plan, queue, &args);
  return status;
}
