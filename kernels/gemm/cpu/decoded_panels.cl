// What panels.cl does, for quantised weights. WIDTH columns are decoded at once, each in a lane, so
// nothing is turned. Depths are multiples of PIECE.

#define B_LIES_AS_PANELS 0
#define PIECE 32

// Gives `weights`, those of one step, to the statement. `step` counts from the piece's start.
#define EACH_STEP_OF_PIECE(b, column, first, statement)                    \
  const Block block = block_at(b, column, first);                          \
  if (PREFETCH && INTERLEAVED) look_along(block, run_at(b, first, PIECE)); \
  UNROLL                                                                   \
  for (int later = 0; later < 2; ++later) {                                \
    const int run = run_at(b, first, PIECE) + later;                       \
    const Line line = line_of(block, run);                                 \
    UNROLL                                                                 \
    for (int nth = 0; nth < 4; ++nth) {                                    \
      const word codes = codes_of(block, run, nth);                        \
      UNROLL                                                               \
      for (int byte = 0; byte < 4; ++byte) {                               \
        const int step = later * 16 + nth * 4 + byte;                      \
        const vector weights = weight_in(codes, byte, line);               \
        statement;                                                         \
      }                                                                    \
    }                                                                      \
  }

// Asks for a piece's share of the blocks that come a little later.
INLINE void look_along(Block block, int run) {
  const int ahead = 1024, line = 32;
  const int share = BODY_HALVES * INTERLEAVED * PIECE / BLOCK_VALUES;
  UNROLL
  for (int i = 0; i < share; i += line) FETCH_LINE(block.body + ahead + run / 2 * share + i);
}

INLINE void pack_panel(Operand b, int column, int depth, int vectors, local vector* panel) {
  for (int j = 0; j < vectors; ++j) {
    for (int first = 0; first < depth; first += PIECE) {
      local vector* const to = panel + first * VECTORS + j;
      EACH_STEP_OF_PIECE(b, column + j * WIDTH, first, to[step * VECTORS] = weights)
    }
  }
}
