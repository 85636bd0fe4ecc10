#pragma once

#include <ggml-backend-impl.h>

#include "runtime/ggml/weights.hpp"

namespace clsweep::ggml {

// The back end's buffers are plain host memory, so the CPU back end can take over any product.
// Having a type of its own keeps that one from rearranging the weights, and tells `weights` when
// they change or go.
ggml_backend_buffer_type host_buffer_type(ggml_backend_dev_t device, Weights& weights);

// Over the caller's memory, such as a mapped file.
ggml_backend_buffer_t borrowing_buffer(ggml_backend_buffer_type_t type, void* start,
                                       std::size_t bytes);

}  // namespace clsweep::ggml
