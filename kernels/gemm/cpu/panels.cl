// Packs a panel of B into the order in which cpu.cl reads it, as sums.
//
// Layout  [k][VECTORS], and zero past the edge of B

#define B_LIES_AS_PANELS (!B_K_MAJOR)

INLINE void pack_k_major_panel(Operand b, int column, int depth, int vectors, local vector* panel) {
  for (int j = 0; j < vectors; ++j, column += WIDTH) {
    int step = 0;
    for (; step + WIDTH <= depth; step += WIDTH) {
      vector square[WIDTH];
      UNROLL
      for (int i = 0; i < WIDTH; ++i) {
        square[i] = load_vector_of_b(B_START(b) + index_in(b, nearest_row(b, column + i), step));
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
      if (B_IN_PANELS || (depth - 1L - step) * b.ld >= WIDTH - count) {
        global const b_t* from = B_START(b) + index_in(b, column + j * WIDTH, step);
        panel[step * VECTORS + j] = lanes_within(load_vector_of_b(from), 0, count);
        continue;
      }
      sum_t elements[WIDTH];
      for (int i = 0; i < WIDTH; ++i)
        elements[i] = i < count ? load_element(b, column + j * WIDTH + i, step) : 0;
      panel[step * VECTORS + j] = LOAD_VECTOR(0, elements);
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
