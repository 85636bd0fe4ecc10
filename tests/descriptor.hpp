#pragma once

#include <clsweep.hpp>

#include "kernels/call.hpp"

namespace clsweep {

// What an application would pass to the library for this call.
inline GemmDesc desc_of(const Problem& problem, const Call& call) {
  GemmDesc desc(problem.m, problem.n, problem.k);
  desc.batch = problem.batch;
  desc.type = problem.i8_output ? CLSWEEP_I8_I8 : static_cast<int>(problem.type);
  desc.layout = static_cast<int>(problem.layout);
  desc.transpose_a = problem.a_transposed ? 1 : 0;
  desc.transpose_b = problem.b_transposed ? 1 : 0;
  desc.bias = static_cast<int>(problem.bias);
  desc.activation = static_cast<int>(problem.activation);
  desc.lda = call[Role::a].ld;
  desc.ldb = call[Role::b].ld;
  desc.ldc = call[Role::c].ld;
  desc.stride_a = call[Role::a].stride;
  desc.stride_b = call[Role::b].stride;
  desc.stride_c = call[Role::c].stride;
  return desc;
}

}  // namespace clsweep
