// Turns sums into stored elements.
//
// Parameters  BIAS        0, BIAS_PER_COLUMN or BIAS_PER_ROW
//             ACTIVATION  applied last. The host defines RELU, GELU and so on

#define TO_SCALARS JOIN(convert_, JOIN(SCALAR, 4))
#if OUTPUT == F16 || OUTPUT == BF16
#define STORED_TO_SCALARS widen4
#else
#define STORED_TO_SCALARS TO_SCALARS
#endif

INLINE scalar4 activate(scalar4 x) {
#if ACTIVATION == RELU
  return select(x, (scalar4)0, x < (scalar4)0);  // unlike max(), this keeps a NaN
#elif ACTIVATION == RELU6
  return select(select(x, (scalar4)0, x < (scalar4)0), (scalar4)6, x > (scalar4)6);
#elif ACTIVATION == TANH
  return tanh(x);
#elif ACTIVATION == SIGMOID
  return (scalar4)1 / ((scalar4)1 + exp(-x));
#elif ACTIVATION == GELU && INPUT == F64
  return 0.5 * x * (1.0 + erf(x * M_SQRT1_2));
#elif ACTIVATION == GELU
  return 0.5f * x * (1.0f + erf(x * M_SQRT1_2_F));
#else
  return x;
#endif
}

// Rounds to nearest, ties to even.
INLINE out4 narrow(scalar4 x) {
#if defined(NARROW_PAIR)
  return as_ushort4((uint2)(NARROW_PAIR(x.x, x.y), NARROW_PAIR(x.z, x.w)));
#elif OUTPUT == F16
  ushort4 bits;
  vstore_half4_rte(x, 0, (private half*)&bits);
  return bits;
#elif OUTPUT == BF16
  const uint4 bits = as_uint4(x);
  const uint4 rounded = (bits + 0x7fffu + ((bits >> 16) & 1u)) >> 16;
  return convert_ushort4(select(rounded, (uint4)0x7fc0u, isnan(x)));
#elif OUTPUT == I8
  return convert_char4(convert_int4(rint(clamp(x, -128.0f, 127.0f))));
#else
  return x;
#endif
}

INLINE void store_words(global out_t* to, out4 quad) {
#if OUTPUT == I8
  *(global uint*)to = as_uint(quad);
#elif OUTPUT == F16 || OUTPUT == BF16
  *(global uint2*)to = as_uint2(quad);
#else
  *(global out4*)to = quad;
#endif
}

// For kernels whose outputs are not side by side. The old value is read only if beta is not 0.
INLINE void store_element(global out_t* to, sum_t sum, scalar_t alpha, scalar_t beta,
                          scalar_t bias) {
  scalar4 value = alpha * sum + bias;
  if (beta != 0) value += beta * STORED_TO_SCALARS((out4)*to);
  *to = narrow(activate(value)).x;
}
