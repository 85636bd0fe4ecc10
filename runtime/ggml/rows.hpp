#pragma once

#include <ggml.h>

#include <cstdint>

// Converts rows of f32 to the type that they have on the device, and results back.
namespace clsweep::ggml {

// Returns the factor that widen_row() needs. A row of f16 is scaled by a power of two, so that
// values of any size keep their digits.
float narrow_row(const float* from, std::int64_t count, ggml_type type, void* to);

// False if a result was beyond f16, or not a number.
bool widen_row(const void* from, std::int64_t count, ggml_type type, float factor, float* to);

}  // namespace clsweep::ggml
