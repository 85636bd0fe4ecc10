// Asks for the next panel of B while this one is multiplied. The strips share its cache lines out:
// of every WIDTH steps of K, each asks during a few.

#define LOOKS_AHEAD (PREFETCH && !ROW_LANES)
#define B_LINE (64 / (int)sizeof(b_t))

typedef struct {
  global const b_t* start;
  size_t ld, steps;
} Lookahead;

// For one of `strips`, and the panel of `b` that starts at `column`.
INLINE Lookahead lookahead_for(Operand b, int column, int strip, int strips) {
  Lookahead ahead = {B_START(b), 0, 0};
#if LOOKS_AHEAD
  const int share = ceil_div(WIDTH, strips), first = min(strip * share, WIDTH);
  ahead.ld = b.ld;
  ahead.start += B_IN_PANELS ? (column / PANEL * ahead.ld + first) * PANEL
                 : B_K_MAJOR ? (column + first * VECTORS) * ahead.ld
                             : first * ahead.ld + column;
  ahead.steps = min(share, WIDTH - first);
#endif
  return ahead;
}

// A line that the row shares with the panel before it came with that panel.
INLINE void fetch_panel_row(global const b_t* row) {
  UNROLL
  for (int x = COLUMNS - 1; x >= 0; x -= B_LINE) FETCH_LINE(row + x);
}

INLINE void look_ahead(Lookahead ahead, size_t step) {
#if LOOKS_AHEAD
  if (step % WIDTH >= ahead.steps) return;
  if (B_IN_PANELS) {
    UNROLL
    for (int x = 0; x < COLUMNS; x += PANEL) FETCH_LINE(ahead.start + x * ahead.ld + step * PANEL);
  } else if (B_K_MAJOR) {
    UNROLL
    for (int j = 0; j < VECTORS; ++j)
      FETCH_LINE(ahead.start + (step % WIDTH * VECTORS + j) * ahead.ld + step);
  } else {
    fetch_panel_row(ahead.start + step * ahead.ld);
  }
#endif
}

// The first lines of a later strip of A, from `row` on. The hardware follows longer rows by itself.
INLINE void look_down(Operand a, int row, int depth) {
#if PREFETCH && A_K_MAJOR && !PACK_A
  for (int step = 0; step < min(depth, 4 * LINE); step += LINE) {
    UNROLL
    for (int i = 0; i < ROWS; ++i) FETCH_LINE(START_OF(a) + ((long)row + i) * a.ld + step);
  }
#endif
}
