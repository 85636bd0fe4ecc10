// GEMM with no local memory and no barrier. A work-item owns a small block of C and reads its rows
// of A and B itself, ITEM_K steps of K at a time; the caches share them among its neighbours.
//
// Parameters  GROUP_M, GROUP_N  work-items down and across a tile
//             ITEM_M, ITEM_N    a work-item's block    STEPS  turns of the loop that are unrolled
//             WHOLE_RUNS        ITEM_K elements of any K-major operand are one aligned vector

#define QUADS_N (ITEM_N / 4)
#define QUADS_K (ITEM_K / 4)
#define MOST_ROWS (ITEM_M > ITEM_N ? ITEM_M : ITEM_N)

// The sums of four columns. In f16, each instruction works on two of them.
#if HALF_SUMS
typedef half4 running4;
#define FACTORS(stored) as_half4(stored)
#define TOTALS(sums) convert_float4(sums)
#else
typedef sum4 running4;
#define FACTORS(stored) widen4(stored)
#define TOTALS(sums) (sums)
#endif

#if ITEM_K == 8
#define QUAD_OF(run, i) ((i) == 0 ? (run).lo : (run).hi)
#else
#define QUAD_OF(run, i) \
  ((i) == 0 ? (run).s0123 : (i) == 1 ? (run).s4567 : (i) == 2 ? (run).s89ab : (run).scdef)
#endif

// Element `i` of each of four quads.
#define ACROSS(quads, i)                                                        \
  (in4)(ELEMENT((quads)[0], i), ELEMENT((quads)[1], i), ELEMENT((quads)[2], i), \
        ELEMENT((quads)[3], i))

// Gives `count` rows as quads along K, by loads along whichever direction is contiguous.
INLINE void load_rows(Operand from IMAGE_PARAMETER, int row, int count, int k,
                      in4 rows[QUADS_K][MOST_ROWS]) {
#if WHOLE_RUNS && !defined(VULKAN)  // clspv takes longer vectors apart
  if (from.k_major) {
    UNROLL_UP_TO(MOST_ROWS)
    for (int i = 0; i < count; ++i) {
      const JOIN(IN, ITEM_K) run = READ(
          JOIN(IN, ITEM_K),
          ADDRESS(const JOIN(IN, ITEM_K), from, index_in(from, nearest_row(from, row + i), k)));
      UNROLL
      for (int quad = 0; quad < QUADS_K; ++quad) rows[quad][i] = QUAD_OF(run, quad);
    }
    return;
  }
#endif
  UNROLL
  for (int quad = 0; quad < QUADS_K; ++quad) {
    if (from.k_major || count % 4 != 0) {
      UNROLL_UP_TO(MOST_ROWS)
      for (int i = 0; i < count; ++i)
        rows[quad][i] = read_along_k(WITH_IMAGE(from, image), row + i, k + 4 * quad);
      continue;
    }
    UNROLL_UP_TO(MOST_ROWS)
    for (int four = 0; four < count / 4; ++four) {
      in4 steps[4];
      UNROLL
      for (int x = 0; x < 4; ++x)
        steps[x] = read_across_rows(WITH_IMAGE(from, image), row + 4 * four, k + 4 * quad + x);
      UNROLL
      for (int i = 0; i < 4; ++i) rows[quad][4 * four + i] = ACROSS(steps, i);
    }
  }
}

INLINE running4 add_step(in_t a, in4 b, running4 sums) {
  return MULTIPLY_ADD(FACTORS((in4)a), FACTORS(b), sums);
}

// Of one row and four columns, which are all quads along K.
INLINE running4 add_four_steps(in4 a, const in4* b, running4 sums) {
#if HALF_SUMS
  UNROLL
  for (int x = 0; x < 4; ++x) sums = add_step(ELEMENT(a, x), ACROSS(b, x), sums);
  return sums;
#else
  return (sum4)(add_dot(a, b[0], sums.x), add_dot(a, b[1], sums.y), add_dot(a, b[2], sums.z),
                add_dot(a, b[3], sums.w));
#endif
}

kernel __attribute__((reqd_work_group_size(GROUP_M * GROUP_N, 1, 1))) void registers(
    PRODUCT_PARAMETERS) {
  const Product product = PRODUCT_FROM_PARAMETERS;
  const Tile tile = tile_at(product, get_group_id(0), GROUP_M * ITEM_M, GROUP_N * ITEM_N);
  const int row = tile.row + (uint)get_local_id(0) / GROUP_N * ITEM_M;
  const int column = tile.column + (uint)get_local_id(0) % GROUP_N * ITEM_N;

  running4 sums[ITEM_M * QUADS_N];
  UNROLL
  for (int i = 0; i < ITEM_M * QUADS_N; ++i) sums[i] = 0;

  const int whole_depth = tile.depth & -ITEM_K;
  UNROLL_BY(STEPS)
  for (int step = 0; step < whole_depth; step += ITEM_K) {
    in4 a[QUADS_K][MOST_ROWS], b[QUADS_K][MOST_ROWS];
    load_rows(WITH_IMAGE(tile.a, a_image), row, ITEM_M, step, a);
    load_rows(WITH_IMAGE(tile.b, b_image), column, ITEM_N, step, b);
    UNROLL
    for (int quad = 0; quad < QUADS_K; ++quad) {
      UNROLL
      for (int i = 0; i < ITEM_M * QUADS_N; ++i)
        sums[i] = add_four_steps(a[quad][i / QUADS_N], &b[quad][i % QUADS_N * 4], sums[i]);
    }
  }
  UNROLL_BY(1)
  for (int step = whole_depth; step < tile.depth; ++step) {
    UNROLL
    for (int i = 0; i < ITEM_M * QUADS_N; ++i) {
      sums[i] = add_step(
          read_stored(WITH_IMAGE(tile.a, a_image), row + i / QUADS_N, step),
          read_across_rows(WITH_IMAGE(tile.b, b_image), column + i % QUADS_N * 4, step), sums[i]);
    }
  }

  UNROLL
  for (int i = 0; i < ITEM_M * QUADS_N; ++i)
    store_quad(tile.c, row + i / QUADS_N, column + i % QUADS_N * 4, TOTALS(sums[i]), false);
}
