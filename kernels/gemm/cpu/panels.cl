// Packs parts of A and B into the order in which cpu.cl reads them, as sums.
//
// Layout  a panel of B is [k][VECTORS], and zero past the edge of B
//         a block of A is [row][k] if A is K-major, else [strip of ROWS][k][ROWS]

#define BLOCK_K_MAJOR A_K_MAJOR
#define B_LIES_AS_PANELS (!B_K_MAJOR)

INLINE void pack_k_major_panel(Operand b, int column, int depth, int vectors, local vector* panel) {
  for (int j = 0; j < vectors; ++j, column += WIDTH) {
    int step = 0;
    for (; step + WIDTH <= depth; step += WIDTH) {
      vector square[WIDTH];
      UNROLL
      for (int i = 0; i < WIDTH; ++i) {
        square[i] = load_vector(START_OF(b) + index_in(b, nearest_row(b, column + i), step));
      }
      transpose(square);
      UNROLL
      for (int i = 0; i < WIDTH; ++i) panel[(step + i) * VECTORS + j] = square[i];
    }
    for (; step < depth; ++step) {
      sum_t elements[WIDTH];
      for (int i = 0; i < WIDTH; ++i) elements[i] = load_element(b, column + i, step);
      panel[step * VECTORS + j] = LOAD_VECTOR(0, elements);
    }
  }
}

// At the edge of B. A vector may run on into the next row, but not past the last one's end.
INLINE void pack_narrow_panel(Operand b, int column, int depth, int vectors, local vector* panel) {
  const int columns = b.size - column;
  for (int j = 0; j < vectors; ++j) {
    const int count = columns - j * WIDTH;
    for (int step = 0; step < depth; ++step) {
      global const in_t* from = START_OF(b) + index_in(b, column + j * WIDTH, step);
      const bool runs_on = (depth - 1L - step) * b.ld >= WIDTH - count;
      panel[step * VECTORS + j] =
          runs_on ? lanes_within(load_vector(from), 0, count) : load_short_vector(from, count);
    }
  }
}

// cpu.cl packs the whole panels of a B that lies as they do.
INLINE void pack_panel(Operand b, int column, int depth, int vectors, local vector* panel) {
  if (B_K_MAJOR) {
    pack_k_major_panel(b, column, depth, vectors, panel);
  } else {
    pack_narrow_panel(b, column, depth, vectors, panel);
  }
}

// `pitch` is the room for one row. Rows are filled up to a whole strip.
INLINE void pack_block(Operand a, int row, int rows, int depth, int pitch, local sum_t* block) {
  const int strips = ceil_div(rows, ROWS);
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
}
