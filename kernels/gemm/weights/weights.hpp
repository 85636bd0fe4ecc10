// What the host must know of weights that have another type than the activations.
#pragma once

#include "kernels/launches.hpp"

namespace clsweep::gemm {

// The decoder, for between strided.cl and product.cl.
Files weights_files(Type weights);
// `interleaved` is 0 for blocks as a file holds them. See blocks.cl.
std::string weights_definitions(Type weights, std::int64_t interleaved);

// Kernels count weights' leading dimensions and strides in 16-bit halves.
std::int64_t halves_of(Type weights, std::int64_t values);

// The rows that lie side by side in a prepared panel, or in a group of prepared blocks.
std::int64_t rows_side_by_side(Type type, const Device& device);

// The instructions of a work-item for one weight, beyond its load.
double decoding_instructions(Type weights);

}  // namespace clsweep::gemm
