#include "runtime/ggml/rows.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace clsweep::ggml {
namespace {

// ggml's portable conversions would take longer than the product. These two return how many values
// they have done.
#ifdef __x86_64__
[[gnu::target("f16c")]] std::int64_t narrow_vectors(const float* from, std::int64_t count,
                                                    float factor, ggml_fp16_t* to) {
  std::int64_t i = 0;
  for (; i + 8 <= count; i += 8) {
    const __m256 scaled = _mm256_loadu_ps(from + i) * factor;
    _mm_storeu_si128(reinterpret_cast<__m128i*>(to + i),
                     _mm256_cvtps_ph(scaled, _MM_FROUND_TO_NEAREST_INT));
  }
  return i;
}

[[gnu::target("f16c")]] std::int64_t widen_vectors(const ggml_fp16_t* from, std::int64_t count,
                                                   float factor, float* to) {
  std::int64_t i = 0;
  for (; i + 8 <= count; i += 8) {
    const __m128i halves = _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + i));
    _mm256_storeu_ps(to + i, _mm256_cvtph_ps(halves) * factor);
  }
  return i;
}

bool has_vectors() { return __builtin_cpu_supports("f16c"); }
#else
std::int64_t narrow_vectors(const float*, std::int64_t, float, ggml_fp16_t*) { return 0; }
std::int64_t widen_vectors(const ggml_fp16_t*, std::int64_t, float, float*) { return 0; }
bool has_vectors() { return false; }
#endif

float narrow_to_f16(const float* from, std::int64_t count, ggml_fp16_t* to) {
  float largest = 0;
#pragma omp simd simdlen(16) reduction(max : largest)
  for (std::int64_t i = 0; i < count; ++i) {
    const float size = std::abs(from[i]);
    largest = size > largest ? size : largest;
  }
  // The largest becomes 16 to 32. That leaves room for sums 2,000 times as large, and all digits
  // to values 250,000 times as small.
  const int exponent = std::clamp(std::ilogb(largest), -120, 127) - 4;
  const float factor = std::ldexp(1.0F, -exponent);
  for (auto i = has_vectors() ? narrow_vectors(from, count, factor, to) : 0; i < count; ++i)
    to[i] = ggml_fp32_to_fp16(from[i] * factor);
  return 1 / factor;
}

bool widen_from_f16(const ggml_fp16_t* from, std::int64_t count, float factor, float* to) {
  for (auto i = has_vectors() ? widen_vectors(from, count, factor, to) : 0; i < count; ++i)
    to[i] = ggml_fp16_to_fp32(from[i]) * factor;
  // Adding 1 to an exponent of all ones carries into the sign.
  constexpr ggml_fp16_t exponent_bits = 0x7c00, exponent_one = 0x0400, sign_bit = 0x8000;
  ggml_fp16_t carries = 0;
#pragma omp simd reduction(| : carries)
  for (std::int64_t i = 0; i < count; ++i) carries |= (from[i] & exponent_bits) + exponent_one;
  return (carries & sign_bit) == 0;
}

}  // namespace

float narrow_row(const float* from, std::int64_t count, ggml_type type, void* to) {
  if (type == GGML_TYPE_F16) return narrow_to_f16(from, count, static_cast<ggml_fp16_t*>(to));
  if (type == GGML_TYPE_BF16) ggml_fp32_to_bf16_row(from, static_cast<ggml_bf16_t*>(to), count);
  if (type == GGML_TYPE_F32) std::memcpy(to, from, count * sizeof(float));
  return 1;
}

bool widen_row(const void* from, std::int64_t count, ggml_type type, float factor, float* to) {
  if (type == GGML_TYPE_F16)
    return widen_from_f16(static_cast<const ggml_fp16_t*>(from), count, factor, to);
  if (type == GGML_TYPE_BF16)
    ggml_bf16_to_fp32_row(static_cast<const ggml_bf16_t*>(from), to, count);
  if (type == GGML_TYPE_F32) std::memcpy(to, from, count * sizeof(float));
  return true;
}

}  // namespace clsweep::ggml
