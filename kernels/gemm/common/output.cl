// Turns sums into elements of C. All families write through here, four columns (a quad) at a time,
// so that narrow types leave as whole words.
//
// Parameters  C_ALIGNED   quads of C are aligned, and none crosses the end of a row
//             PARTIAL     the output is one part of a split sum, and is stored as it is
//             BIAS        none, or one value for each column or for each row of C
//             ACTIVATION  applied last

#define BIAS_PER_COLUMN 1
#define BIAS_PER_ROW 2

#define RELU 1
#define RELU6 2
#define TANH 3
#define SIGMOID 4
#define GELU 5

// One matrix of C.
typedef struct {
  global out_t* data;
  int rows, columns, ld;
  scalar_t alpha, beta;
  global const bias_t* bias;
} Output;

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

// Elements past the `count`th repeat it.
#define GATHER4(type, from, count) \
  (type)((from)[0], (from)[min(1, (count)-1)], (from)[min(2, (count)-1)], (from)[min(3, (count)-1)])

INLINE scalar4 bias_of(Output c, int row, int column) {
  typedef JOIN(BIAS_ELEMENT, 4) bias4;
  const bias4 stored = BIAS == BIAS_PER_ROW ? (bias4)c.bias[row]
                                            : GATHER4(bias4, c.bias + column, c.columns - column);
  return STORED_TO_SCALARS(stored);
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

// Whether a block of C lies wholly inside it and need not be read.
INLINE bool is_plain_block(Output c, int row, int column, int rows, int columns) {
  return rows <= c.rows - row && columns <= c.columns - column && (PARTIAL || c.beta == 0);
}

// `plain` promises what is_plain_block() says, which leaves no branch in the code.
INLINE void store_quad(Output c, int row, int column, sum4 sums, bool plain) {
  if (!plain && ((uint)row >= (uint)c.rows || (uint)column >= (uint)c.columns)) return;
  global out_t* to = c.data + row * c.ld + column;
  const int count = plain || C_ALIGNED ? 4 : c.columns - column;
#if PARTIAL
  const out4 quad = sums;
#else
  scalar4 values = c.alpha * TO_SCALARS(sums);
  if (!plain && c.beta != 0) {
    const out4 old = C_ALIGNED ? *(global const out4*)to : GATHER4(out4, to, count);
    values += c.beta * STORED_TO_SCALARS(old);
  }
  if (BIAS) values += bias_of(c, row, column);
  const out4 quad = narrow(activate(values));
#endif
  if (C_ALIGNED) {
    store_words(to, quad);
    return;
  }
  to[0] = quad.x;
  if (count > 1) to[1] = quad.y;
  if (count > 2) to[2] = quad.z;
  if (count > 3) to[3] = quad.w;
}
