// Writes C, four columns (a quad) at a time, so that narrow types leave as whole words.
//
// Parameters  C_ALIGNED  quads of C are contiguous and aligned, and lie wholly inside it
//             PARTIAL    the output is one part of a split sum, and is stored as it is
//             SCALE      as BIAS, for factors of the sums

// Past the last column, it repeats.
#define FOR_COLUMN(values, i) \
  values[bias_index(c, column + (i == 0 ? 0 : min(i, c.columns - column - 1)))]
#define FOR_QUAD(type, values, kind)                                           \
  (kind == BIAS_PER_ROW ? (type)(values[bias_index(c, row)])                   \
                        : (type)(FOR_COLUMN(values, 0), FOR_COLUMN(values, 1), \
                                 FOR_COLUMN(values, 2), FOR_COLUMN(values, 3)))

INLINE scalar4 bias_of(Output c, int row, int column) {
  typedef JOIN(BIAS_ELEMENT, 4) bias4;
  const bias4 stored = FOR_QUAD(bias4, c.bias, BIAS);
  return BIASES_TO_SCALARS(4, stored);
}

// Whether a block of C lies wholly inside it and need not be read.
INLINE bool is_plain_block(Output c, int row, int column, int rows, int columns) {
  return rows <= c.rows - row && columns <= c.columns - column && (PARTIAL || c.beta == 0);
}

// A quad's `i`th element. With these in arrays, Intel's CPU runtime gave wrong subgroup results.
#define PLACE(i) ADDRESS(out_t, c, output_index(c, row, column + (i)))
#define WHOLE_QUAD ADDRESS(out4, c, output_index(c, row, column))
#define EXISTS(i) ((plain || (i) < c.columns - column) && has_output(c, row, column + (i)))

// `plain` promises what is_plain_block() says, which leaves no branch in the code.
INLINE void store_quad(Output c, int row, int column, sum4 sums, bool plain) {
  if (!plain && ((uint)row >= (uint)c.rows || (uint)column >= (uint)c.columns)) return;
  if (C_ALIGNED && !EXISTS(0)) return;
#if PARTIAL
  const out4 quad = sums;
#else
  scalar4 values = c.alpha * TO_SCALARS(4, sums);
#if SCALE
  values *= FOR_QUAD(float4, c.scale, SCALE);
#endif
  if (!plain && c.beta != 0) {
    const out4 old = C_ALIGNED ? *WHOLE_QUAD
                               : (out4)(EXISTS(0) ? *PLACE(0) : 0, EXISTS(1) ? *PLACE(1) : 0,
                                        EXISTS(2) ? *PLACE(2) : 0, EXISTS(3) ? *PLACE(3) : 0);
    values += c.beta * widen_outputs(old);
  }
  if (BIAS) values += bias_of(c, row, column);
  const out4 quad = narrow(activate(values, c.slope));
#endif
  if (C_ALIGNED) {
    store_words((global out_t*)WHOLE_QUAD, quad);
    return;
  }
  if (EXISTS(0)) *PLACE(0) = quad.x;
  if (EXISTS(1)) *PLACE(1) = quad.y;
  if (EXISTS(2)) *PLACE(2) = quad.z;
  if (EXISTS(3)) *PLACE(3) = quad.w;
}
