// Packs a block of A into the order in which cpu.cl reads it, as sums.
//
// Layout  [row][k] if A is K-major, else [strip of ROWS][k][ROWS]

#define BLOCK_K_MAJOR A_K_MAJOR

// `pitch` is the room for one row. Rows are filled up to a whole strip.
INLINE void pack_block(Operand a, int row, int rows, int depth, int pitch, local sum_t* block) {
  const int strips = ceil_div(rows, ROWS);
#if A_CODED
  for (int i = 0; i < strips * ROWS; ++i) {
    local sum_t* to = block + (A_K_MAJOR ? i * pitch : i / ROWS * ROWS * pitch + i % ROWS);
    for (int step = 0; step < depth; ++step)
      to[step * (A_K_MAJOR ? 1 : ROWS)] = weight_at(a, nearest_row(a, row + i), step);
  }
#else
  if (A_K_MAJOR) {
    for (int i = 0; i < strips * ROWS; ++i) {
      global const in_t* from = START_OF(a) + index_in(a, nearest_row(a, row + i), 0);
      for (int step = 0; step < depth; step += WIDTH) {
        STORE_VECTOR(load_short_vector(from + step, depth - step), 0, block + i * pitch + step);
      }
    }
    return;
  }
  const int whole_strips = rows / ROWS;
  for (int step = 0; step < depth; ++step) {
    global const in_t* from = START_OF(a) + index_in(a, row, step);
    local sum_t* to = block + step * ROWS;
    for (int strip = 0; strip < whole_strips; ++strip, from += ROWS, to += ROWS * pitch) {
      sum_t elements[ROWS];  // loads before stores, so that the compiler may join them
      UNROLL
      for (int i = 0; i < ROWS; ++i) elements[i] = widen(from[i]);
      UNROLL
      for (int i = 0; i < ROWS; ++i) to[i] = elements[i];
    }
    if (whole_strips == strips) continue;
    for (int i = 0; i < ROWS; ++i) to[i] = load_element(a, row + whole_strips * ROWS + i, step);
  }
#endif
}
