// Warpgroups that multiply both operands straight from the ring.
//
// Parameters  STRIPS           of 64 rows, for each warpgroup
//             OTHER_REGISTERS  those that follow the sums in wgmma's list

#define STRIP_SUMS (TILE_N / 2)

// Add to the sums; then, where the type has them, the signs of A and B and their transposes.
#if INPUT == I8
#define WGMMA_FLAGS "1"
#elif INPUT == TF32
#define WGMMA_FLAGS "1, 1, 1"
#else
#define WGMMA_FLAGS "1, 1, 1, " TEXT(A_TRANSPOSED) ", " TEXT(B_TRANSPOSED)
#endif

INLINE void start_products(uint a_slice, uint b_slice, sum_t* sums) {
  BEGIN_PRODUCTS;
  UNROLL
  for (int quarter = 0; quarter < 4; ++quarter) {
    UNROLL
    for (int strip = 0; strip < STRIPS; ++strip) {
      sum_t* c = sums + strip * STRIP_SUMS;
      ASM(SM90A "wgmma.mma_async.sync.aligned.m64n" TEXT(TILE_N) WGMMA_TYPES
          " {" SUM_REGISTERS "}, " OTHER_REGISTERS ", " WGMMA_FLAGS ";" : SUM_OPERANDS(c) : "l"(
              describe(a_slice + strip * 64 * SLICE_BYTES, A_K_MAJOR, quarter)),
          "l"(describe(b_slice, B_K_MAJOR, quarter)));
    }
  }
  END_PRODUCTS;
}

INLINE void multiply_tile(Ring* ring, int first_row, int depth, sum_t* sums) {
  clear(sums);
  Progress progress = {0, 0};
  UNROLL_BY(1)
  do {
    const Address stage = await_stage(*ring);
    start_products(stage + first_row * SLICE_BYTES, stage + A_BYTES, sums);
  } while (next_stage(ring, &progress) < depth);
  await_sums(*ring, progress, sums);
}

#define DECLARE_OWN_MEMORY local uint4* const own = 0

INLINE void consume(Product product, Ring ring, Meeting meeting, uint warp, local uint4* own) {
  const int first_row = warp / 4 * STRIPS * 64, row = first_row + warp % 4 * 16;
  const int pieces = tile_count(product, TILE_M, TILE_N) * part_count(product);
  for (uint index = get_group_id(0); index < pieces; index += get_num_groups(0)) {
    const Tile tile = part_at(product, index, TILE_M, TILE_N);
    sum_t sums[SUMS];
    multiply_tile(&ring, first_row, tile.depth, sums);
    const bool has_rows = row + first_row_of_lane() < tile.c.rows - tile.row;
    if (join_parts(meeting, product, index, has_rows ? get_local_id(0) : -1, CONSUMERS, sums,
                   SUMS / 4))
      store_blocks(tile.c, tile.row + row, tile.column, sums, STRIPS, 64, TILE_N / 16);
  }
}
