#pragma once

#include <clsweep.hpp>

#include "kernels/call.hpp"

namespace clsweep {

// What an application would pass to the library for this call.
inline GemmDesc desc_of(const Gemm& problem, const Call& call) {
  GemmDesc desc(problem.m, problem.n, problem.k);
  desc.batch = problem.batch;
  desc.type = static_cast<int>(problem.type) + static_cast<int>(problem.out);
  desc.b_type = static_cast<int>(problem.weights);
  desc.scale = static_cast<int>(problem.scale);
  desc.half_sums = problem.half_sums ? 1 : 0;
  desc.layout = static_cast<int>(problem.layout);
  desc.transpose_a = problem.a_transposed ? 1 : 0;
  desc.transpose_b = problem.b_transposed ? 1 : 0;
  desc.bias = static_cast<int>(problem.bias);
  desc.activation = static_cast<int>(problem.activation);
  desc.constant = static_cast<int>(problem.constant);
  desc.lda = call[Role::a].ld;
  desc.ldb = call[Role::b].ld;
  desc.ldc = call[Role::c].ld;
  desc.stride_a = call[Role::a].stride;
  desc.stride_b = call[Role::b].stride;
  desc.stride_c = call[Role::c].stride;
  return desc;
}

inline ConvDesc desc_of(const Conv& p) {
  ConvDesc desc(p.n, p.c, p.y.image, p.x.image, p.k, p.y.filter, p.x.filter);
  std::tie(desc.stride_h, desc.dilation_h, desc.pad_top, desc.pad_bottom) =
      std::tie(p.y.stride, p.y.dilation, p.y.pad_before, p.y.pad_after);
  std::tie(desc.stride_w, desc.dilation_w, desc.pad_left, desc.pad_right) =
      std::tie(p.x.stride, p.x.dilation, p.x.pad_before, p.x.pad_after);
  desc.groups = p.groups;
  desc.type = static_cast<int>(p.type);
  desc.layout = static_cast<int>(p.layout);
  desc.pass = static_cast<int>(p.pass);
  desc.bias = p.bias ? 1 : 0;
  desc.activation = static_cast<int>(p.activation);
  desc.constant_filter = p.constant_filter ? 1 : 0;
  return desc;
}

}  // namespace clsweep
