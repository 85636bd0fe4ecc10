// Turns sums into stored elements.
//
// Parameters  BIAS        0, BIAS_PER_COLUMN or BIAS_PER_ROW
//             ACTIVATION  applied last. The host defines RELU, GELU and so on

// Each argument adds to a launch's time, so only leaky ReLU's kernels take a slope.
#if ACTIVATION == LEAKY_RELU
#define SCALAR_PARAMETERS scalar_t alpha, scalar_t beta, scalar_t slope
#define SLOPE slope
#else
#define SCALAR_PARAMETERS scalar_t alpha, scalar_t beta
#define SLOPE 0
#endif

// These take a variable that holds `width` values: sums, elements of C, or biases.
#define TO_SCALARS(width, values) JOIN(convert_, JOIN(SCALAR, width))(values)
#if OUTPUT == F16
#define OUTPUTS_TO_SCALARS WIDEN_F16
#elif OUTPUT == BF16
#define OUTPUTS_TO_SCALARS WIDEN_BF16
#else
#define OUTPUTS_TO_SCALARS TO_SCALARS
#endif
#if INPUT == I8
#define BIASES_TO_SCALARS TO_SCALARS
#else
#define BIASES_TO_SCALARS OUTPUTS_TO_SCALARS
#endif

#if INPUT == F64
#define REAL(number) number
#else
#define REAL(number) number##f
#endif

// Most activations are x times a gate, which rises from 0 to 1.
#define LOGISTIC(x) (REAL(1.0) / (REAL(1.0) + exp(-(x))))
#if ACTIVATION == GELU
#define GATE(x) (REAL(0.5) + REAL(0.5) * erf((x) * REAL(0.70710678118654752)))
#elif ACTIVATION == SILU
#define GATE(x) LOGISTIC(x)
#elif ACTIVATION == GELU_TANH
#define GATE(x) LOGISTIC((x) * (REAL(1.5957691216057307) + REAL(0.071354816272600249) * (x) * (x)))
#elif ACTIVATION == HARDSWISH
#define GATE(x) clamp((x) * REAL(0.16666666666666667) + REAL(0.5), REAL(0.0), REAL(1.0))
#elif ACTIVATION == MISH
#define GATE(x) (REAL(1.0) / (REAL(1.0) + REAL(2.0) / (exp(x) * (exp(x) + REAL(2.0)))))
#endif

// Of a vector `x` of this `type`. Unlike max(), comparisons keep a NaN. Minus infinity must not
// meet a factor of 0.
#if ACTIVATION == RELU
#define ACTIVATED(type, x, slope) ((x) < (type)0 ? (type)0 : (x))
#elif ACTIVATION == RELU6
#define ACTIVATED(type, x, slope) ((x) < (type)0 ? (type)0 : (x) > (type)6 ? (type)6 : (x))
#elif ACTIVATION == LEAKY_RELU
#define ACTIVATED(type, x, slope) ((x) < (type)0 ? ((slope) == 0 ? (type)0 : (slope) * (x)) : (x))
#elif ACTIVATION == TANH
#define ACTIVATED(type, x, slope) tanh(x)
#elif ACTIVATION == SIGMOID
#define ACTIVATED(type, x, slope) LOGISTIC(x)
#elif defined(GATE)
#define ACTIVATED(type, x, slope) (((x) < (type)(-FLT_MAX) ? (type)0 : (x)) * GATE(x))
#else
#define ACTIVATED(type, x, slope) (x)
#endif

INLINE scalar4 activate(scalar4 x, scalar_t slope) { return ACTIVATED(scalar4, x, slope); }

// These round to nearest, ties to even.
#if INPUT == F16 || OUTPUT == F16
INLINE ushort4 narrow_to_16_bits(float4 x) {
#ifdef CONVERTS_HALVES
  return as_ushort4(convert_half4_rte(x));
#else
  ushort4 bits;
  vstore_half4_rte(x, 0, (private half*)&bits);
  return bits;
#endif
}
#elif INPUT == BF16
INLINE ushort4 narrow_to_16_bits(float4 x) {
  const uint4 bits = as_uint4(x);
  const uint4 rounded = (bits + 0x7fffu + ((bits >> 16) & 1u)) >> 16;
  return convert_ushort4(select(rounded, (uint4)0x7fc0u, isnan(x)));
}
#endif

INLINE out4 narrow(scalar4 x) {
#if defined(NARROW_PAIR)
  return as_ushort4((uint2)(NARROW_PAIR(x.x, x.y), NARROW_PAIR(x.z, x.w)));
#elif OUTPUT == F16 || OUTPUT == BF16
  return narrow_to_16_bits(x);
#elif OUTPUT == I8
  return convert_char4(convert_int4(rint(clamp(x, -128.0f, 127.0f))));
#else
  return x;
#endif
}

INLINE scalar4 widen_outputs(out4 stored) { return OUTPUTS_TO_SCALARS(4, stored); }

INLINE void store_words(global out_t* to, out4 quad) {
#if OUTPUT == I8
  *(global uint*)to = as_uint(quad);
#elif OUTPUT == F16 || OUTPUT == BF16
  WRITE(uint2, (global uint2*)to, as_uint2(quad));
#else
  WRITE(out4, (global out4*)to, quad);
#endif
}

// For kernels whose outputs are not side by side. The old value is read only if beta is not 0.
INLINE void store_element(global out_t* to, sum_t sum, scalar_t alpha, scalar_t beta,
                          scalar_t slope, scalar_t bias) {
  scalar4 value = alpha * sum + bias;
  if (beta != 0) value += beta * widen_outputs((out4)*to);
  *to = narrow(activate(value, slope)).x;
}
