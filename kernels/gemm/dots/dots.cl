// GEMM for CPU drivers where the rows of both A and B run along K. Nothing is packed or turned: the
// lanes of a vector share one dot product, and are added up at the end of a stretch of K.
//
// A work-group is a single work-item, and owns one block of C. One operand is *streamed*: a few of
// its rows at a time stay in the first-level cache, and meet all the block's rows of the other,
// which is *kept* in the second-level cache.
//
// Parameters  STREAM_A               or else B is streamed
//             STREAMED, KEPT, WIDTH  the sums in registers: STREAMED by KEPT vectors of WIDTH
//             PREFETCH               ask for the next streamed rows while these are multiplied
// Arguments   block_m, block_n, block_k  the cache blocking
//             totals, pitch              room for the block of C

#define SUMS (STREAMED * KEPT)

typedef struct {
  global const in_t *streamed[STREAMED], *kept[KEPT];
  global const in_t* ahead;  // a streamed row that comes later, to be asked for
} Rows;

// The part of a row after its last whole vector, in any lanes.
INLINE vector load_rest(global const in_t* row, int depth) {
  if (depth < WIDTH) return load_short_vector(row, depth);
  return lanes_within(load_vector(row + depth - WIDTH), WIDTH - depth % WIDTH, WIDTH);
}

// By the first `count` kept rows. With `rest`, `step` is the depth.
INLINE void add_step(const Rows* rows, int count, size_t step, bool rest, vector sums[SUMS]) {
  vector kept[KEPT];
  UNROLL
  for (int j = 0; j < KEPT; ++j)
    kept[j] = rest ? load_rest(rows->kept[j], step) : load_vector(rows->kept[j] + step);
  UNROLL
  for (int i = 0; i < STREAMED; ++i) {
    const vector streamed =
        rest ? load_rest(rows->streamed[i], step) : load_vector(rows->streamed[i] + step);
    UNROLL
    for (int j = 0; j < KEPT; ++j) {
      if (j < count) sums[i * KEPT + j] += streamed * kept[j];
    }
  }
}

// Each round adds neighbouring lanes, and puts two vectors into one.
INLINE void add_lanes(vector sums[SUMS], sum_t dots[SUMS + WIDTH]) {
  UNROLL
  for (int round = 1; round < WIDTH; round *= 2) {
    const int count = (SUMS + round - 1) / round;
    UNROLL
    for (int i = 0; i < SUMS; i += 2) {
      if (i >= count) continue;
      const vector first = sums[i], second = sums[i + 1 < count ? i + 1 : i];
      sums[i / 2] = (vector)(first.even, second.even) + (vector)(first.odd, second.odd);
    }
  }
  UNROLL
  for (int i = 0; i * WIDTH < SUMS; ++i) STORE_VECTOR(sums[i], i, dots);
}

INLINE void add_whole_steps(const Rows* rows, int count, int depth, vector sums[SUMS]) {
  UNROLL_BY(1)
  for (size_t step = 0; step < depth / WIDTH * WIDTH; step += WIDTH) {
    if (PREFETCH) FETCH_LINE(rows->ahead + step);
    add_step(rows, count, step, false, sums);
  }
}

// Those of kept rows past the first `count` are of no use.
INLINE void find_dots(const Rows* rows, int count, int depth, sum_t dots[SUMS + WIDTH]) {
  vector sums[SUMS];
  UNROLL
  for (int i = 0; i < SUMS; ++i) sums[i] = 0;
  UNROLL  // so that each count has a loop of its own
  for (int known = 1; known <= KEPT; ++known) {
    if (known == count) add_whole_steps(rows, known, depth, sums);
  }
  if (depth % WIDTH != 0) add_step(rows, KEPT, depth, true, sums);
  add_lanes(sums, dots);
}

INLINE global const in_t* row_of(Operand from, int row, int step) {
  return START_OF(from) + index_in(from, nearest_row(from, row), step);
}

INLINE void store_block(Output c, int row, int column, int rows, int columns,
                        local const sum_t* totals, int pitch) {
  for (int y = 0; y < rows; ++y) {
    for (int x = 0; x < columns; x += WIDTH) {
      global out_t* to = START_OF(c) + output_index(c, row + y, column + x);
      const vector sums = LOAD_VECTOR(0, totals + y * pitch + x);
      if (columns - x >= WIDTH) {
        store_whole_vector(c, row + y, column + x, to, sums);
      } else {
        store_short_vector(c, row + y, column + x, columns - x, to, sums);
      }
    }
  }
}

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void dots(PRODUCT_PARAMETERS, int block_m,
                                                                int block_n, int block_k, int pitch,
                                                                local sum_t* restrict totals) {
  const Product product = PRODUCT_FROM_PARAMETERS;
  const Tile tile = tile_at(product, get_group_id(0), block_m, block_n);
  const int height = min(block_m, m - tile.row), width = min(block_n, n - tile.column);
  const Operand streamed = STREAM_A ? tile.a : tile.b, kept = STREAM_A ? tile.b : tile.a;
  const int first_streamed = STREAM_A ? tile.row : tile.column;
  const int first_kept = STREAM_A ? tile.column : tile.row;
  const int streamed_rows = STREAM_A ? height : width, kept_rows = STREAM_A ? width : height;
  // The passes over the streamed rows share the kept ones out evenly.
  const int passes = ceil_div(kept_rows, KEPT);
  const int least_count = kept_rows / passes, fuller_passes = kept_rows % passes;

  for (int i = 0; i < block_m * pitch; ++i) totals[i] = 0;
  for (int s = 0; s < streamed_rows; s += STREAMED) {
    for (int left = tile.depth; left > 0; left -= block_k) {
      const int done = tile.depth - left, depth = min(left, block_k);
      Rows rows;
      UNROLL
      for (int i = 0; i < STREAMED; ++i)
        rows.streamed[i] = row_of(streamed, first_streamed + s + i, done);
      const int next_row = first_streamed + s + (left > depth ? 0 : STREAMED);
      const int next_step = left > depth ? done + depth : 0;

      for (int pass = 0, t = 0; pass < passes; ++pass) {
        const int count = least_count + (pass < fuller_passes);
        UNROLL
        for (int j = 0; j < KEPT; ++j) rows.kept[j] = row_of(kept, first_kept + t + j, done);
        rows.ahead = row_of(streamed, next_row + min(pass, STREAMED - 1), next_step);
        sum_t found[SUMS + WIDTH];
        find_dots(&rows, count, depth, found);
        UNROLL
        for (int i = 0; i < SUMS; ++i) {
          const int of_streamed = s + i / KEPT, of_kept = t + i % KEPT;
          if (i % KEPT >= count) continue;
          totals[STREAM_A ? of_streamed * pitch + of_kept : of_kept * pitch + of_streamed] +=
              found[i];
        }
        t += count;
      }
    }
  }
  store_block(tile.c, tile.row, tile.column, height, width, totals, pitch);
}
