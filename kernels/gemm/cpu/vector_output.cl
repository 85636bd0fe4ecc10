// Writes sums to C, a vector at a time. Nothing here needs C to be aligned.

#ifdef BIAS_SHARING
#define BIASES_IN_ORDER 0
#else
#define BIASES_IN_ORDER 1
#endif

// Of the biases or the scales. Past the last column, it repeats.
#define DEFINE_VECTOR_OF(name, type, kind)                                                       \
  INLINE JOIN(type, WIDTH) name##_vector(Output c, int row, int column, int count) {             \
    if (kind == BIAS_PER_ROW) return c.name[bias_index(c, row)];                                 \
    if (BIASES_IN_ORDER && count == WIDTH) return LOAD_VECTOR(0, c.name + column);               \
    type some[WIDTH];                                                                            \
    for (int i = 0; i < WIDTH; ++i) some[i] = c.name[bias_index(c, column + min(i, count - 1))]; \
    return LOAD_VECTOR(0, some);                                                                 \
  }
DEFINE_VECTOR_OF(bias, BIAS_ELEMENT, BIAS)
#if SCALE
DEFINE_VECTOR_OF(scale, float, SCALE)
#endif

// `old` is not used if beta is 0.
INLINE outputs finished(Output c, int row, int column, int count, vector sums, outputs old) {
#if PARTIAL
  return sums;
#else
  scalars values = c.alpha * TO_SCALARS(WIDTH, sums);
#if SCALE
  values *= scale_vector(c, row, column, count);
#endif
  if (c.beta != 0) values += c.beta * OUTPUTS_TO_SCALARS(WIDTH, old);
  if (BIAS) {
    const JOIN(BIAS_ELEMENT, WIDTH) stored = bias_vector(c, row, column, count);
    values += BIASES_TO_SCALARS(WIDTH, stored);
  }
  return narrow_vector(activate_vector(values, c.slope));
#endif
}

INLINE void store_whole_vector(Output c, int row, int column, global out_t* to, vector sums) {
  outputs old = 0;
  if (!PARTIAL && c.beta != 0) old = LOAD_VECTOR(0, to);
  STORE_VECTOR(finished(c, row, column, WIDTH, sums, old), 0, to);
}

// At the edge of C. It is written in pieces of 8, 4, 2 and 1.
INLINE void store_short_vector(Output c, int row, int column, int count, global out_t* to,
                               vector sums) {
  out_t elements[WIDTH] = {0};
  for (int i = 0; !PARTIAL && c.beta != 0 && i < count; ++i) elements[i] = to[i];
  STORE_VECTOR(finished(c, row, column, count, sums, LOAD_VECTOR(0, elements)), 0, elements);
  const out_t* from = elements;
  if (WIDTH > 8 && count & 8) vstore8(vload8(0, from), 0, to), from += 8, to += 8;
  if (WIDTH > 4 && count & 4) vstore4(vload4(0, from), 0, to), from += 4, to += 4;
  if (count & 2) vstore2(vload2(0, from), 0, to), from += 2, to += 2;
  if (count & 1) *to = *from;
}

// Where the columns of C do not lie side by side, or some are padding.
INLINE void store_scattered_vector(Output c, int row, int column, int count, vector sums) {
  int places[WIDTH];
  out_t elements[WIDTH] = {0};
  for (int i = 0; i < count; ++i) {
    places[i] = has_output(c, row, column + i) ? output_index(c, row, column + i) : -1;
    if (!PARTIAL && c.beta != 0 && places[i] >= 0) elements[i] = START_OF(c)[places[i]];
  }
  STORE_VECTOR(finished(c, row, column, count, sums, LOAD_VECTOR(0, elements)), 0, elements);
  for (int i = 0; i < count; ++i) {
    if (places[i] >= 0) START_OF(c)[places[i]] = elements[i];
  }
}
