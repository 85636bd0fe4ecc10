// GEMM for CPU drivers. A work-group is a single work-item, with no barrier, and owns one block of
// C. For each stretch of K it packs one panel of B after another, and runs strips of A past that
// panel, with a strip's sums in SIMD registers.
//
// Parameters  ROWS, VECTORS, WIDTH  the sums in registers: ROWS by VECTORS vectors of WIDTH
//             PACK_A                copy A's block first, rather than read it where it lies
//             ROW_LANES             B is quantised. With one vector, there is no panel
//             PREFETCH              ask ahead for A and B, as lookahead.cl does
// Arguments   block_m, block_n, block_k  the cache blocking
//             panel, a_block, held       room for B, for A, and for the sums between stretches

#if PACK_A
#define A_SPACE local
#else
#define A_SPACE global
#endif

// The last strip of a block has a loop of its own if it has no more rows than this.
#define FEW_ROWS (ROWS - ROWS / 3)

// ROWS rows of A; each advances by `step` elements for one step of K.
typedef struct {
  int step;
  A_SPACE const sum_t* rows[ROWS];
} Strip;

INLINE Strip strip_at(Operand a, int first_row, int row, local const sum_t* block, int pitch) {
  Strip strip;
  UNROLL
  for (int i = 0; i < ROWS; ++i) {
#if PACK_A
    strip.rows[i] = block + row * pitch + (BLOCK_K_MAJOR ? i * pitch : i);
    strip.step = BLOCK_K_MAJOR ? 1 : ROWS;
#else
    strip.rows[i] = START_OF(a) + index_in(a, nearest_row(a, first_row + row + i), 0);
    strip.step = A_K_MAJOR ? 1 : a.ld;
#endif
  }
  return strip;
}

INLINE void add_step(Strip strip, size_t step, const vector b[VECTORS], int rows, int vectors,
                     vector sums[ROWS][VECTORS]) {
  UNROLL
  for (int i = 0; i < ROWS; ++i) {
    const vector a = strip.rows[i][step * strip.step];
    UNROLL
    for (int j = 0; j < VECTORS; ++j) {
      if (i < rows && j < vectors) sums[i][j] += a * b[j];
    }
  }
}

// The strip's first `rows` by the first `vectors` of each step of the panel.
INLINE void multiply(Strip strip, local const vector* panel, int depth, int rows, int vectors,
                     Lookahead ahead, vector sums[ROWS][VECTORS]) {
  // LLVM moves the next step's loads above its prefetch, and then runs out of registers.
  UNROLL_BY(PREFETCH ? 1 : 2)
  for (size_t step = 0; step < depth; ++step) {
    look_ahead(ahead, step);
    vector b[VECTORS];
    UNROLL
    for (int j = 0; j < VECTORS; ++j) b[j] = panel[step * VECTORS + j];
    add_step(strip, step, b, rows, vectors, sums);
  }
}

#if B_LIES_AS_PANELS
// A panel that needs no turning is packed by its first strip, whose arithmetic hides the copy.
INLINE void multiply_and_pack(Strip strip, Operand from, int column, local vector* panel, int depth,
                              Lookahead ahead, vector sums[ROWS][VECTORS]) {
  global const b_t* row = B_START(from) + index_in(from, column, 0);
  UNROLL_BY(1)
  for (size_t step = 0; step < depth; ++step, row += index_in(from, 0, 1)) {
    // The hardware does not follow steps from one page to the next.
    if (!B_IN_PANELS) fetch_panel_row(row + 16L * index_in(from, 0, 1));
    look_ahead(ahead, step);
    vector b[VECTORS];
    UNROLL
    for (int j = 0; j < VECTORS; ++j) {
      const int x = B_IN_PANELS ? index_in(from, column + j * WIDTH, 0) - index_in(from, column, 0)
                                : j * WIDTH;
      panel[step * VECTORS + j] = b[j] = load_vector_of_b(row + x);
    }
    add_step(strip, step, b, ROWS, VECTORS, sums);
  }
}
#else
#define multiply_and_pack(strip, from, column, panel, depth, ahead, sums)
#endif

#if ROW_LANES && VECTORS == 1
#define DECODES_IN_REGISTERS 1
// Few rows need several sums each, to hide the latency of a multiply-add.
#define CHAINS (ROWS == 1 ? 4 : ROWS <= 4 ? 2 : 1)

INLINE void decode_and_multiply(Strip strip, Operand b, int column, int depth,
                                vector sums[ROWS][1]) {
  vector chains[CHAINS][ROWS][1] = {0};
  UNROLL_BY(1)
  for (size_t first = 0; first < depth; first += PIECE) {
    EACH_STEP_OF_PIECE(b, column, first,
                       add_step(strip, step, &weights, ROWS, 1, chains[step % CHAINS]))
    UNROLL
    for (int i = 0; i < ROWS; ++i) strip.rows[i] += PIECE * strip.step;
  }
  UNROLL
  for (int i = 0; i < CHAINS * ROWS; ++i) sums[i % ROWS][0] += chains[i / ROWS][i % ROWS][0];
}
#else
#define DECODES_IN_REGISTERS 0
#define decode_and_multiply(strip, b, column, depth, sums)
#endif

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void cpu(
    PRODUCT_PARAMETERS, int block_m, int block_n, int block_k, int a_pitch,
    local vector* restrict panel, local sum_t* restrict a_block, local vector* restrict held) {
  const Product product = PRODUCT_FROM_PARAMETERS;
  const Tile tile = tile_at(product, get_group_id(0), block_m, block_n);
  const int rows = min(block_m, m - tile.row), columns = min(block_n, n - tile.column);
  // Drivers hand a core runs of work-groups.
  const Tile next_tile =
      tile_at(product, min(get_group_id(0) + 1, get_num_groups(0) - 1), block_m, block_n);

  for (int left = tile.depth; left > 0; left -= block_k) {
    const int done = tile.depth - left, depth = min(left, block_k);
    const Operand a = part_of(tile.a, 0, done), b = part_of(tile.b, 0, done);
    if (PACK_A) pack_block(a, tile.row, rows, depth, a_pitch, a_block);
    local vector* hold = held;
    for (int x = 0; x < columns; x += COLUMNS) {
      const int vectors = min(ceil_div(columns - x, WIDTH), VECTORS);
      const bool copies = B_LIES_AS_PANELS && columns - x >= COLUMNS;
      if (!copies && !DECODES_IN_REGISTERS) pack_panel(b, tile.column + x, depth, vectors, panel);
      const bool wraps = x + COLUMNS >= columns;
      const Operand next_b = !wraps ? b : left > depth ? part_of(b, 0, depth) : next_tile.b;
      const int next_column = !wraps         ? tile.column + x + COLUMNS
                              : left > depth ? tile.column
                                             : next_tile.column;

      for (int y = 0; y < rows; y += ROWS, hold += ROWS * VECTORS) {
        const Strip strip = strip_at(a, tile.row, y, a_block, a_pitch);
        const Lookahead ahead = lookahead_for(next_b, next_column, y / ROWS, ceil_div(rows, ROWS));
        if (x == 0) look_down(a, tile.row + y + 2 * ROWS, depth);
        vector sums[ROWS][VECTORS];
        UNROLL
        for (int i = 0; i < ROWS * VECTORS; ++i) sums[i / VECTORS][i % VECTORS] = 0;
        if (DECODES_IN_REGISTERS) {
          decode_and_multiply(strip, b, tile.column + x, depth, sums);
        } else if (copies && y == 0) {
          multiply_and_pack(strip, b, tile.column + x, panel, depth, ahead, sums);
        } else if (FEW_ROWS < ROWS && rows - y <= FEW_ROWS && vectors == VECTORS) {
          multiply(strip, panel, depth, FEW_ROWS, VECTORS, ahead, sums);
        } else {
          UNROLL
          for (int count = 1; count <= VECTORS; ++count) {
            if (count == vectors) multiply(strip, panel, depth, ROWS, count, ahead, sums);
          }
        }
        if (done > 0) {
          UNROLL
          for (int i = 0; i < ROWS * VECTORS; ++i) sums[i / VECTORS][i % VECTORS] += hold[i];
        }
        if (left > depth) {
          UNROLL
          for (int i = 0; i < ROWS * VECTORS; ++i) hold[i] = sums[i / VECTORS][i % VECTORS];
        } else {
          store_strip(tile.c, tile.row + y, tile.column + x, sums);
        }
      }
    }
  }
}
