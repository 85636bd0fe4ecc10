// Elements of each type, on the host.
#pragma once

#include <cstddef>
#include <span>

#include "kernels/types.hpp"

namespace clsweep {

// Rounds to nearest, ties to even. i8 saturates, and i32 wraps.
void encode(Type type, double value, std::byte* to);
void decode(Type type, const std::byte* from, std::span<double> values);
double rounded_to(Type type, double value);

// The largest relative error of one rounding to a floating-point type.
double unit_roundoff(Type type);

}  // namespace clsweep
