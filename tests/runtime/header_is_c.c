/* Compiled as C99, to keep the public header C. */
#include <clsweep.h>

clsweep_status multiply(cl_command_queue queue, cl_mem a, cl_mem b, cl_mem c) {
  clsweep_gemm_desc desc;
  clsweep_gemm_args args;
  clsweep_gemm_desc_init(&desc, 4, 4, 4);
  clsweep_gemm_args_init(&args, a, b, c);
  return clsweep_gemm(NULL, queue, &desc, &args);
}
