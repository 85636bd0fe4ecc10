// The sizes that the C API's structs have had, and may yet have.
#pragma once

#include <algorithm>
#include <array>

#include "runtime/include/clsweep.h"

namespace clsweep {

// A program built for an earlier release passes one of these.
template <typename Struct>
inline constexpr std::array<std::size_t, 0> earlier_sizes{};
template <>
inline constexpr std::array earlier_sizes<clsweep_options>{
    offsetof(clsweep_options, record), offsetof(clsweep_options, build_in_background)};
template <>
inline constexpr std::array earlier_sizes<clsweep_gemm_desc>{
    offsetof(clsweep_gemm_desc, constant), offsetof(clsweep_gemm_desc, b_type),
    offsetof(clsweep_gemm_desc, half_sums)};
template <>
inline constexpr std::array earlier_sizes<clsweep_gemm_args>{offsetof(clsweep_gemm_args, m),
                                                             offsetof(clsweep_gemm_args, scale)};
template <>
inline constexpr std::array earlier_sizes<clsweep_conv_desc>{
    offsetof(clsweep_conv_desc, constant_filter)};
template <>
inline constexpr std::array earlier_sizes<clsweep_conv_args>{offsetof(clsweep_conv_args, h),
                                                             offsetof(clsweep_conv_args, slope)};

template <typename Struct>
bool is_known_size(std::size_t size) {
  constexpr std::size_t max_size = 4096;
  return (size >= sizeof(Struct) && size <= max_size) ||
         std::ranges::count(earlier_sizes<Struct>, size) > 0;
}

}  // namespace clsweep
