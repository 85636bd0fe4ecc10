// GEMM through cl_intel_subgroups, with no local memory. The lanes of a subgroup own the same rows
// of C and different columns. Each lane reads one step of K of those rows of A, and the lanes then
// pass their values round by shuffles.
//
// Parameters  LANES           the subgroup's size    GROUP_M  subgroups down a tile
//             ITEM_M, ITEM_N  a lane's block of C

#pragma OPENCL EXTENSION cl_intel_subgroups : enable

#define QUADS_N (ITEM_N / 4)

// Lane i gets step k + i of one row.
INLINE sum_t spread_row(Operand a, int row, int k) {
#if A_K_MAJOR && A_ALIGNED && !A_CODED && (INPUT == F32 || INPUT == TF32)
  global const in_t* first = ADDRESS(const in_t, a, index_in(a, nearest_row(a, row), k));
  return as_float(intel_sub_group_block_read((global const uint*)first));
#else
  return load_element(a, row, k + get_sub_group_local_id());
#endif
}

INLINE void add_step(Operand b, int column, int k, const sum_t a[ITEM_M],
                     sum4 sums[ITEM_M][QUADS_N]) {
  UNROLL
  for (int j = 0; j < QUADS_N; ++j) {
    const sum4 quad = widen4(load_across_rows(b, column + j * LANES * 4, k));
    UNROLL
    for (int i = 0; i < ITEM_M; ++i) sums[i][j] = MULTIPLY_ADD((sum4)a[i], quad, sums[i][j]);
  }
}

kernel __attribute__((reqd_work_group_size(GROUP_M * LANES, 1, 1)))
__attribute__((intel_reqd_sub_group_size(LANES))) void
subgroup(PRODUCT_PARAMETERS) {
  const Product product = PRODUCT_FROM_PARAMETERS;
  const Tile tile = tile_at(product, get_group_id(0), GROUP_M * ITEM_M, LANES * ITEM_N);
  const int row = tile.row + get_sub_group_id() * ITEM_M;
  const int column = tile.column + get_sub_group_local_id() * 4;

  sum4 sums[ITEM_M][QUADS_N];
  UNROLL
  for (int i = 0; i < ITEM_M * QUADS_N; ++i) sums[i / QUADS_N][i % QUADS_N] = 0;

  const int whole_depth = tile.depth / LANES * LANES;
  sum_t a[ITEM_M];
  for (int step = 0; step < whole_depth; step += LANES) {
    sum_t spread[ITEM_M];
    UNROLL
    for (int i = 0; i < ITEM_M; ++i) spread[i] = spread_row(tile.a, row + i, step);
    UNROLL_BY(4)
    for (int lane = 0; lane < LANES; ++lane) {
      UNROLL
      for (int i = 0; i < ITEM_M; ++i) a[i] = intel_sub_group_shuffle(spread[i], lane);
      add_step(tile.b, column, step + lane, a, sums);
    }
  }
  for (int step = whole_depth; step < tile.depth; ++step) {
    UNROLL
    for (int i = 0; i < ITEM_M; ++i) a[i] = load_element(tile.a, row + i, step);
    add_step(tile.b, column, step, a, sums);
  }

  UNROLL
  for (int i = 0; i < ITEM_M; ++i) {
    UNROLL
    for (int j = 0; j < QUADS_N; ++j) {
      store_quad(tile.c, row + i, column + j * LANES * 4, sums[i][j], false);
    }
  }
}
