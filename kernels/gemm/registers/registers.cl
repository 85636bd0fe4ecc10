// GEMM with no local memory and no barrier. A work-item owns a small block of C and reads its rows
// of A and B itself, four steps of K at a time; the caches share them among its neighbours.
//
// Parameters  GROUP_M, GROUP_N  work-items down and across a tile
//             ITEM_M, ITEM_N    a work-item's block    STEPS  turns of the loop that are unrolled

// Gives `count` rows as quads along K, by loads along whichever direction is contiguous.
INLINE void load_rows(Operand from, int row, int count, int k, in4* rows) {
  if (from.k_major || count % 4 != 0) {
    UNROLL
    for (int i = 0; i < count; ++i) rows[i] = load_along_k(from, row + i, k);
    return;
  }
  UNROLL
  for (int first = 0; first < count; first += 4) {
    in4 steps[4];
    UNROLL
    for (int x = 0; x < 4; ++x) steps[x] = load_across_rows(from, row + first, k + x);
    UNROLL
    for (int i = 0; i < 4; ++i) {
      rows[first + i] = (in4)(ELEMENT(steps[0], i), ELEMENT(steps[1], i), ELEMENT(steps[2], i),
                              ELEMENT(steps[3], i));
    }
  }
}

kernel __attribute__((reqd_work_group_size(GROUP_M * GROUP_N, 1, 1))) void registers(
    PRODUCT_PARAMETERS) {
  const Product product = PRODUCT_FROM_PARAMETERS;
  const Tile tile = tile_at(product, get_group_id(0), GROUP_M * ITEM_M, GROUP_N * ITEM_N);
  const int row = tile.row + (uint)get_local_id(0) / GROUP_N * ITEM_M;
  const int column = tile.column + (uint)get_local_id(0) % GROUP_N * ITEM_N;

  sum_t sums[ITEM_M * ITEM_N];
  UNROLL
  for (int i = 0; i < ITEM_M * ITEM_N; ++i) sums[i] = 0;

  const int whole_depth = tile.depth & ~3;
  UNROLL_BY(STEPS)
  for (int step = 0; step < whole_depth; step += 4) {
    in4 a[ITEM_M], b[ITEM_N];
    load_rows(tile.a, row, ITEM_M, step, a);
    load_rows(tile.b, column, ITEM_N, step, b);
    UNROLL
    for (int i = 0; i < ITEM_M * ITEM_N; ++i)
      sums[i] = add_dot(a[i / ITEM_N], b[i % ITEM_N], sums[i]);
  }
  for (int step = whole_depth; step < tile.depth; ++step) {
    UNROLL
    for (int i = 0; i < ITEM_M * ITEM_N; ++i) {
      sums[i] = MULTIPLY_ADD(load_element(tile.a, row + i / ITEM_N, step),
                             load_element(tile.b, column + i % ITEM_N, step), sums[i]);
    }
  }

  UNROLL
  for (int i = 0; i < ITEM_M * ITEM_N; i += 4) {
    const sum4 quad = (sum4)(sums[i], sums[i + 1], sums[i + 2], sums[i + 3]);
    store_quad(tile.c, row + i / ITEM_N, column + i % ITEM_N, quad, false);
  }
}
