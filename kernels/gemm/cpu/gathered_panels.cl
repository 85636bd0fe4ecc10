// What panels.cl does, for the windows of a convolution: the image is read directly, a panel at a
// time, and never unfolded in memory.
//
// Layout  a panel of B is [k][VECTORS]; a block of A is [row][k]

#define BLOCK_K_MAJOR 1

typedef JOIN(int, WIDTH) lanes;

// WIDTH neighbours along one axis of a window-> Those past the axis's end repeat its last.
typedef struct {
  lanes offset, y, x;
  flag contiguous;
} Run;

INLINE Run run_at(const Axis* axis, int first, int end) {
  int offset[WIDTH], y[WIDTH], x[WIDTH];
  Run run;
  run.contiguous = true;
  for (int i = 0; i < WIDTH; ++i) {
    const Spot spot = spot_at(axis, min((uint)first + i, (uint)end - 1));
    offset[i] = spot.offset;
    y[i] = spot.y;
    x[i] = spot.x;
    run.contiguous &= offset[i] == offset[0] + i || i >= end - first;
  }
  run.offset = LOAD_VECTOR(0, offset);
  run.y = LOAD_VECTOR(0, y);
  run.x = LOAD_VECTOR(0, x);
  return run;
}

// `across` is the place on the window's other axis.
INLINE vector load_run(Operand from, const Run* run, Spot across) {
  const Window* window = from.window;
  const Spot base = plus(window->origin, across);
  lanes stored = -1;
  if (window->bounded) {
    const lanes y = run->y + base.y, x = run->x + base.x;
    stored = (y >= 0) & (y < window->height) & (x >= 0) & (x < window->width);
  }
  const int first = run->offset.s0 + base.offset;
  vector values;
  if (run->contiguous && first >= 0 && first <= window->elements - WIDTH) {
    values = load_vector(START_OF(from) + first);
  } else {
    int offsets[WIDTH];
    in_t elements[WIDTH];
    STORE_VECTOR((run->offset + base.offset) & stored, 0, offsets);
    UNROLL
    for (int i = 0; i < WIDTH; ++i) elements[i] = START_OF(from)[offsets[i]];
    const JOIN(IN, WIDTH) gathered = LOAD_VECTOR(0, elements);
    values = WIDEN(WIDTH, gathered);
  }
  return JOIN(as_float, WIDTH)(JOIN(as_int, WIDTH)(values) & stored);
}

INLINE Spot row_spot(Operand from, int row) {
  return spot_at(&from.window->rows, nearest_row(from, row));
}

INLINE Run run_along_k(Operand from, int step, int depth) {
  return run_at(&from.window->columns, from.first_k + step, from.first_k + depth);
}

// A K-major panel is filled up to a whole number of WIDTH steps.
INLINE void pack_panel(Operand b, int column, int depth, local vector* panel) {
  if (B_K_MAJOR) {
    for (int step = 0; step < depth; step += WIDTH) {
      const Run run = run_along_k(b, step, depth);
      for (int j = 0; j < VECTORS; ++j) {
        vector square[WIDTH];
        UNROLL_BY(1)
        for (int i = 0; i < WIDTH; ++i)
          square[i] = load_run(b, &run, row_spot(b, column + j * WIDTH + i));
        transpose(square);
        UNROLL
        for (int i = 0; i < WIDTH; ++i) panel[(step + i) * VECTORS + j] = square[i];
      }
    }
    return;
  }
  Run runs[VECTORS];
  for (int j = 0; j < VECTORS; ++j) runs[j] = run_at(&b.window->rows, column + j * WIDTH, b.size);
  for (int step = 0; step < depth; ++step) {
    const Spot spot = spot_at(&b.window->columns, b.first_k + step);
    for (int j = 0; j < VECTORS; ++j) panel[step * VECTORS + j] = load_run(b, &runs[j], spot);
  }
}

INLINE void pack_block(Operand a, int row, int rows, int depth, int pitch, local sum_t* block) {
  for (int step = 0; step < depth; step += WIDTH) {
    const Run run = run_along_k(a, step, depth);
    for (int i = 0; i < ceil_div(rows, ROWS) * ROWS; ++i) {
      STORE_VECTOR(load_run(a, &run, row_spot(a, row + i)), 0, block + i * pitch + step);
    }
  }
}
