// What epilogue.cl does, on WIDTH values at once.

typedef JOIN(SCALAR, WIDTH) scalars;
typedef JOIN(OUT, WIDTH) outputs;

#if ACTIVATION == GELU && INPUT != F64
// For x from -126 to 0, within 2 units in the last place.
INLINE scalars power_of_two(scalars x) {
  const float rounder = 0x1.8p23f;  // adding it leaves the nearest integer in the low bits
  const scalars rounded = x + rounder, f = x - (rounded - rounder);
  scalars p = 0.00132647423f;
  p = p * f + 0.00967151798f;
  p = p * f + 0.0555073376f;
  p = p * f + 0.24022242f;
  p = p * f + 0.693146978f;
  p = p * f + 1.0f;
  return JOIN(as_float, WIDTH)(JOIN(as_uint, WIDTH)(p) + (JOIN(as_uint, WIDTH)(rounded) << 23));
}

// The share of a normal distribution above x, for x of 0 or more, within 1e-7. PoCL works erf() out
// one lane at a time. The polynomial is a minimax fit of the share's logarithm.
INLINE scalars normal_tail(scalars x) {
  scalars p = -8.46856673e-7f;
  p = p * x + 1.49320047e-5f;
  p = p * x - 6.94586619e-5f;
  p = p * x - 4.12577635e-4f;
  p = p * x + 7.40373596e-3f;
  p = p * x - 0.0527093889f;
  p = p * x - 0.459148266f;
  p = p * x - 1.15111058f;
  return x < 6.0f ? power_of_two(p * x - 1.0f) : (scalars)0;
}

INLINE scalars normal_share_below(scalars x) {
  const scalars tail = normal_tail(JOIN(as_float, WIDTH)(JOIN(as_uint, WIDTH)(x) & 0x7fffffffu));
  return x < 0.0f ? tail : 1.0f - tail;
}

#undef GATE
#define GATE normal_share_below
#endif

INLINE scalars activate_vector(scalars x, scalar_t slope) { return ACTIVATED(scalars, x, slope); }

INLINE outputs narrow_vector(scalars x) {
  scalar_t wide[WIDTH];
  out_t narrowed[WIDTH];
  STORE_VECTOR(x, 0, wide);
  UNROLL
  for (int i = 0; i < WIDTH / 4; ++i) vstore4(narrow(vload4(i, wide)), i, narrowed);
  return LOAD_VECTOR(0, narrowed);
}
