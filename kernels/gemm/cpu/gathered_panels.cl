// What panels.cl does, for the windows of a convolution: the image is read directly, a panel at a
// time, and never unfolded in memory.
//
// Layout  a panel of B is [k][VECTORS]; a block of A is [row][k]

#define BLOCK_K_MAJOR 1
#define B_LIES_AS_PANELS 0

#define MAX_PIECES 3

// WIDTH neighbours along one axis of a window. Those past the axis's end repeat its last. They
// mostly lie in a few evenly spaced pieces, such as the end of a row of pixels and the start of the
// next. Each piece is then loaded as a whole vector, of which its own lanes are kept.
typedef struct {
  lanes offset, y, x, piece;
  int starts[MAX_PIECES];  // where the first lane would lie, if it were of that piece
  int pieces, spacing, lowest, highest;
} Run;

// Oclgrind cannot run what Clang makes of returning this struct.
INLINE void find_run(const Axis* axis, int first, int end, Run* run) {
  int offset[WIDTH], y[WIDTH], x[WIDTH], piece[WIDTH];
  const int step = axis->low.step.offset;
  run->spacing = step == 2 || step == 4 ? step : 1;
  run->pieces = 0;
  run->lowest = INT_MAX;
  run->highest = INT_MIN;
  for (int i = 0, last_start = 0; i < WIDTH; ++i) {
    const Spot spot = spot_at(axis, min((uint)first + i, (uint)end - 1));
    const int start = (uint)spot.offset - i * run->spacing;
    if (i == 0 || (i < end - first && start != last_start)) {
      run->starts[min(run->pieces++, MAX_PIECES - 1)] = last_start = start;
      run->lowest = min(run->lowest, start);
      run->highest = max(run->highest, start);
    }
    offset[i] = spot.offset;
    y[i] = spot.y;
    x[i] = spot.x;
    piece[i] = run->pieces - 1;
  }
  run->offset = LOAD_VECTOR(0, offset);
  run->y = LOAD_VECTOR(0, y);
  run->x = LOAD_VECTOR(0, x);
  run->piece = LOAD_VECTOR(0, piece);
}

// `across` is the place on the window's other axis.
INLINE vector load_run(Operand from, const Run* run, Spot across) {
  const Window* window = from.window;
  const Spot base = plus(window->origin, across);
  lanes stored = -1;
  if (window->bounded) {
    stored = (AS_UNSIGNED(run->y + base.y) < (uint)window->height) &
             (AS_UNSIGNED(run->x + base.x) < (uint)window->width);
  }
  vector values;
  if (run->pieces <= MAX_PIECES && (long)base.offset + run->lowest >= 0 &&
      (long)base.offset + run->highest + WIDTH * run->spacing <= window->elements) {
    global const in_t* origin = START_OF(from) + base.offset;
    values = load_spaced(origin + run->starts[0], run->spacing);
    UNROLL_BY(1)
    for (int i = 1; i < run->pieces; ++i)
      values = run->piece == i ? load_spaced(origin + run->starts[i], run->spacing) : values;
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

INLINE void find_run_along_k(Operand from, int step, int depth, Run* run) {
  find_run(&from.window->columns, from.first_k + step, from.first_k + depth, run);
}

// A K-major panel is filled up to a whole number of WIDTH steps.
INLINE void pack_panel(Operand b, int column, int depth, int vectors, local vector* panel) {
  if (B_K_MAJOR) {
    for (int step = 0; step < depth; step += WIDTH) {
      Run run;
      find_run_along_k(b, step, depth, &run);
      for (int j = 0; j < vectors; ++j) {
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
  for (int j = 0; j < vectors; ++j) find_run(&b.window->rows, column + j * WIDTH, b.size, &runs[j]);
  for (int step = 0; step < depth; ++step) {
    const Spot spot = spot_at(&b.window->columns, b.first_k + step);
    for (int j = 0; j < vectors; ++j) panel[step * VECTORS + j] = load_run(b, &runs[j], spot);
  }
}

INLINE void pack_block(Operand a, int row, int rows, int depth, int pitch, local sum_t* block) {
  for (int step = 0; step < depth; step += WIDTH) {
    Run run;
    find_run_along_k(a, step, depth, &run);
    for (int i = 0; i < ceil_div(rows, ROWS) * ROWS; ++i) {
      STORE_VECTOR(load_run(a, &run, row_spot(a, row + i)), 0, block + i * pitch + step);
    }
  }
}
