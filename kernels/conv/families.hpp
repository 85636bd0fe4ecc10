#pragma once

#include "kernels/gemm/common/core.hpp"

namespace clsweep::conv {

// Runs on any device, for any geometry.
std::shared_ptr<const Family> naive_family();

// For filters that each see one channel.
std::shared_ptr<const Family> depthwise_family();
// The same for CPU drivers and NCHW, with SIMD vectors along each row.
std::shared_ptr<const Family> planes_family();

// For NHWC with few channels in a group, or with wide depthwise filters.
std::shared_ptr<const Family> grouped_family();

// What a core reads: single elements, or only aligned chunks of 16 bytes.
enum class Reading : std::uint8_t { elements, chunks };

// Implicit GEMM: the core reads windows onto the tensors, and nothing is unfolded in memory. For a
// core that reads chunks, tensors that have none are first copied with their channels last.
std::shared_ptr<const Family> implicit_family(const gemm::Core& core,
                                              Reading reading = Reading::elements);

// A 1x1 convolution as the plain GEMM that it is.
std::shared_ptr<const Family> pointwise_family(const gemm::Core& core);

// Winograd's algorithm for 3x3 and 5x5 filters, with the core for its products.
std::shared_ptr<const Family> winograd_family(const gemm::Core& core);

}  // namespace clsweep::conv
