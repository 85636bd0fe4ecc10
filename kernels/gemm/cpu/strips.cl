// Writes a strip of sums from its registers to C.

INLINE void store_strip(Output c, int row, int column, vector sums[ROWS][VECTORS]) {
  // Unrolled, anything more would take long to compile, and gain little.
  if (sizeof(out_t) >= 4 && ACTIVATION <= RELU6 && ROWS <= c.rows - row &&
      COLUMNS <= c.columns - column && is_contiguous(c, row, column, COLUMNS)) {
    UNROLL
    for (int i = 0; i < ROWS; ++i) {
      global out_t* to = START_OF(c) + output_index(c, row + i, column);
      UNROLL
      for (int j = 0; j < VECTORS; ++j)
        store_whole_vector(c, row + i, column + j * WIDTH, to + j * WIDTH, sums[i][j]);
    }
    return;
  }
  vector spilled[ROWS * VECTORS];
  UNROLL
  for (int i = 0; i < ROWS * VECTORS; ++i) spilled[i] = sums[i / VECTORS][i % VECTORS];
  const int rows = min(ROWS, c.rows - row), columns = min(COLUMNS, c.columns - column);
  for (int x = 0; x < columns; x += WIDTH) {
    const int count = min(WIDTH, columns - x);
    const bool side_by_side = is_contiguous(c, row, column + x, count);
    UNROLL_BY(1)
    for (int i = 0; i < rows; ++i) {
      const vector own = spilled[i * VECTORS + x / WIDTH];
      if (!side_by_side) {
        store_scattered_vector(c, row + i, column + x, count, own);
        continue;
      }
      global out_t* to = START_OF(c) + output_index(c, row + i, column + x);
      if (count == WIDTH) {
        store_whole_vector(c, row + i, column + x, to, own);
      } else {
        store_short_vector(c, row + i, column + x, count, to, own);
      }
    }
  }
}
