// GEMM for CPU drivers. A work-group is a single work-item, with no barrier, and owns one block of
// C. For each stretch of K it packs one panel of B after another, and runs strips of A past that
// panel, with a strip's sums in SIMD registers.
//
// Parameters  ROWS, VECTORS, WIDTH  the sums in registers: ROWS by VECTORS vectors of WIDTH
//             PACK_A                copy A's block first, rather than read it where it lies
//             PREFETCH              ask for the next panel of B while this one is multiplied
// Arguments   block_m, block_n, block_k  the cache blocking
//             panel, a_block, held       room for B, for A, and for the sums between stretches

#if PACK_A
#define A_SPACE local
#else
#define A_SPACE global
#endif

#if defined(__x86_64__) || defined(__aarch64__)
#define FETCH_LINE(address) __builtin_prefetch((const void*)(size_t)(address), 0, 2)
#else
#define FETCH_LINE(address) prefetch(address, 1)
#endif
#define LINE (64 / (int)sizeof(in_t))

// ROWS rows of A; each advances by `step` elements for one step of K.
typedef struct {
  int step;
  A_SPACE const sum_t* rows[ROWS];
} Strip;

// A walk over a share of the next panel's cache lines, one for each step of K.
typedef struct {
  global const in_t* start;
  size_t minor, major;
} Lookahead;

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

// The first strips each take LINE columns of the panel that starts at `column`.
INLINE Lookahead lookahead_for(Operand b, int column, int strip) {
  Lookahead walk = {START_OF(b), 0, 0};
#if PREFETCH
  if (strip * LINE < COLUMNS && column + strip * LINE < b.size) {
    walk.start += index_in(b, column + strip * LINE, 0);
    walk.minor = b.ld;
    walk.major = B_K_MAJOR ? LINE : LINE * walk.minor;
  }
#endif
  return walk;
}

INLINE void multiply(Strip strip, local const vector* panel, int depth, Lookahead next,
                     vector sums[ROWS][VECTORS]) {
  // LLVM moves the next step's loads above its prefetch, and then runs out of registers.
  UNROLL_BY(PREFETCH ? 1 : 2)
  for (size_t step = 0; step < depth; ++step) {
    if (PREFETCH) FETCH_LINE(next.start + step % LINE * next.minor + step / LINE * next.major);
    UNROLL
    for (int i = 0; i < ROWS; ++i) {
      const vector a = strip.rows[i][step * strip.step];
      UNROLL
      for (int j = 0; j < VECTORS; ++j) sums[i][j] += a * panel[step * VECTORS + j];
    }
  }
}

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void cpu(
    PRODUCT_PARAMETERS, int block_m, int block_n, int block_k, int a_pitch,
    local vector* restrict panel, local sum_t* restrict a_block, local vector* restrict held) {
  const Product product = PRODUCT_FROM_PARAMETERS;
  const Tile tile = tile_at(product, get_group_id(0), block_m, block_n);
  const int rows = min(block_m, m - tile.row), columns = min(block_n, n - tile.column);

  for (int left = tile.depth; left > 0; left -= block_k) {
    const int done = tile.depth - left, depth = min(left, block_k);
    const Operand a = part_of(tile.a, 0, done), b = part_of(tile.b, 0, done);
    if (PACK_A) pack_block(a, tile.row, rows, depth, a_pitch, a_block);
    local vector* hold = held;
    for (int x = 0; x < columns; x += COLUMNS) {
      pack_panel(b, tile.column + x, depth, panel);
      const bool wraps = x + COLUMNS >= columns && left > depth;
      const Operand next_b = part_of(b, 0, wraps ? depth : 0);
      const int next_column = tile.column + (wraps ? 0 : x + COLUMNS);

      for (int y = 0; y < rows; y += ROWS, hold += ROWS * VECTORS) {
        vector sums[ROWS][VECTORS];
        UNROLL
        for (int i = 0; i < ROWS * VECTORS; ++i) sums[i / VECTORS][i % VECTORS] = 0;
        multiply(strip_at(a, tile.row, y, a_block, a_pitch), panel, depth,
                 lookahead_for(next_b, next_column, y / ROWS), sums);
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
