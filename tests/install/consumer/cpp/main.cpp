#include "../operands.h"
// That has chosen the OpenCL version.
#include <clsweep.hpp>

int main() {
  const operands matrices = make_operands();
  clsweep::Handle library;
  library.gemm(matrices.queue, clsweep::GemmDesc(SIDE, SIDE, SIDE),
               clsweep::GemmArgs(matrices.a, matrices.b, matrices.c));
  return wrong_elements(&matrices) != 0;
}
