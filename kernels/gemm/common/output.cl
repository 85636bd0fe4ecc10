// Writes C, four columns (a quad) at a time, so that narrow types leave as whole words.
//
// Parameters  C_ALIGNED  quads of C are contiguous and aligned, and lie wholly inside it
//             PARTIAL    the output is one part of a split sum, and is stored as it is

INLINE scalar4 bias_of(Output c, int row, int column) {
  typedef JOIN(BIAS_ELEMENT, 4) bias4;
  if (BIAS == BIAS_PER_ROW) return STORED_TO_SCALARS((bias4)c.bias[row]);
  global const bias_t* first = c.bias + column;
  const int last = c.columns - column - 1;
  return STORED_TO_SCALARS(
      (bias4)(first[0], first[min(1, last)], first[min(2, last)], first[min(3, last)]));
}

// Whether a block of C lies wholly inside it and need not be read.
INLINE bool is_plain_block(Output c, int row, int column, int rows, int columns) {
  return rows <= c.rows - row && columns <= c.columns - column && (PARTIAL || c.beta == 0);
}

// `plain` promises what is_plain_block() says, which leaves no branch in the code.
INLINE void store_quad(Output c, int row, int column, sum4 sums, bool plain) {
  if (!plain && ((uint)row >= (uint)c.rows || (uint)column >= (uint)c.columns)) return;
  global out_t* to[4];
  bool exists[4];
  UNROLL
  for (int i = 0; i < (C_ALIGNED ? 1 : 4); ++i) {
    to[i] = c.data + output_index(c, row, column + i);
    exists[i] = (plain || i < c.columns - column) && has_output(c, row, column + i);
  }
  if (C_ALIGNED && !exists[0]) return;
#if PARTIAL
  const out4 quad = sums;
#else
  scalar4 values = c.alpha * TO_SCALARS(sums);
  if (!plain && c.beta != 0) {
    const out4 old = C_ALIGNED ? *(global const out4*)to[0]
                               : (out4)(exists[0] ? *to[0] : 0, exists[1] ? *to[1] : 0,
                                        exists[2] ? *to[2] : 0, exists[3] ? *to[3] : 0);
    values += c.beta * STORED_TO_SCALARS(old);
  }
  if (BIAS) values += bias_of(c, row, column);
  const out4 quad = narrow(activate(values));
#endif
  if (C_ALIGNED) {
    store_words(to[0], quad);
    return;
  }
  UNROLL
  for (int i = 0; i < 4; ++i) {
    if (exists[i]) *to[i] = ELEMENT(quad, i);
  }
}
