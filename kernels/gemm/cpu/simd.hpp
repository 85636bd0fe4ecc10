// What the families for CPU drivers share, whose work-items fill the SIMD lanes themselves.
#pragma once

#include <optional>

#include "kernels/gemm/common/spaces.hpp"

namespace clsweep::gemm {

// Why such a family is not for this device, if it is not.
std::optional<Declined> objection_to_simd(const Device& device);

// How many sums of this input type fill a register.
int native_width(Type type, const Device& device);
// The same, unless a narrower vector holds `size`.
int width_for(std::int64_t size, Type type, const Device& device);

// Prefers that so many vectors of sums fit the registers, with one to spare.
void prefer_to_fit_registers(Space& space, const Formula& vectors, const Formula& width, Type type,
                             const Device& device);

// Blocks of equal size, so that no core is left with a sliver.
std::int64_t even_block(std::int64_t size, std::int64_t limit, std::int64_t unit);

// How many registers one vector takes.
double registers_for(std::int64_t width, Type type, const Rates& rates);
// The cycles of one step, in which `rows` operands each meet `vectors` registers.
double step_cycles(double rows, double vectors, bool from_second_cache);
// The cycles to finish one vector of sums, and store it.
double storing_cycles(Type type, Activation activation);
// How many blocks the last core to end has run. On average a block is `filled` so far.
double turns_of_a_core(double blocks, double filled, const Rates& rates);

inline constexpr double first_cache_bytes = 32 << 10;
inline constexpr double second_cache_bytes = 512 << 10;

}  // namespace clsweep::gemm
