#include "operands.h"
/* That has chosen the OpenCL version. */
#include <clsweep.h>
#include <stdio.h>

int main(void) {
  const struct operands operands = make_operands();
  clsweep_handle library = NULL;
  clsweep_gemm_desc desc;
  clsweep_gemm_args args;
  clsweep_gemm_desc_init(&desc, SIDE, SIDE, SIDE);
  clsweep_gemm_args_init(&args, operands.a, operands.b, operands.c);
  if (clsweep_create(NULL, &library) != CLSWEEP_OK ||
      clsweep_gemm(library, operands.queue, &desc, &args) != CLSWEEP_OK) {
    fprintf(stderr, "%s\n", clsweep_last_error());
    return 1;
  }
  const int wrong = wrong_elements(&operands);
  clsweep_destroy(library);
  return wrong != 0;
}
