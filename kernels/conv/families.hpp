#pragma once

#include "kernels/gemm/common/core.hpp"

namespace clsweep::conv {

// Runs on any device, for any geometry.
std::shared_ptr<const Family> naive_family();

// For filters that each see one channel.
std::shared_ptr<const Family> depthwise_family();
// The same for CPU drivers and NCHW, with SIMD vectors along each row.
std::shared_ptr<const Family> planes_family();

// Implicit GEMM: the core reads windows onto the tensors, and nothing is unfolded in memory. A core
// that copies `run` channels at a time is offered for NHWC only.
std::shared_ptr<const Family> implicit_family(const gemm::Core& core, std::int64_t run = 1);

// A 1x1 convolution as the plain GEMM that it is.
std::shared_ptr<const Family> pointwise_family(const gemm::Core& core);

// Winograd's algorithm for 3x3 filters, with the core for its products.
std::shared_ptr<const Family> winograd_family(const gemm::Core& core);

}  // namespace clsweep::conv
