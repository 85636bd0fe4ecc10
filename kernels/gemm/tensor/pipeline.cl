// GEMM on a matrix unit. Several slices of A and B are on their way into local memory, while each
// warp multiplies its part of the tile in blocks of 16 by 16. Fragments may be read one turn ahead
// of their use, across the barrier too, and the copies are started a few at a time in between.
//
// Files in units/ give the instructions: BLOCK_SUMS, the types Address, RowFragment and
// ColumnFragment, and the functions that are called here.
//
// Parameters  WARPS_M, WARPS_N  warps down and across the tile    WARP_M, WARP_N  a warp's part
//             SLICE_BYTES       the depth of a slice              STAGES          slices in flight
//             AHEAD             1 to read fragments ahead         LANES           in a warp

#define TILE_M (WARPS_M * WARP_M)
#define TILE_N (WARPS_N * WARP_N)
#define GROUP_SIZE (WARPS_M * WARPS_N * LANES)
#define BLOCKS_M (WARP_M / 16)
#define BLOCKS_N (WARP_N / 16)
#define SUMS (BLOCKS_M * BLOCKS_N * BLOCK_SUMS)
#define TURNS (SLICE_BYTES / 32)
#define A_CHUNKS chunks_for_each(A_SLICE)
#define CHUNKS (A_CHUNKS + chunks_for_each(B_SLICE))
#define MOST_CHUNKS (STAGE / 16 / GROUP_SIZE + 33)  // each box may add one

#ifndef KERNEL_ATTRIBUTES
#define KERNEL_ATTRIBUTES
#endif

typedef struct {
  Copier a, b;
} Copiers;

// Starts the `share`th of so many `shares` of the copies for one step along K.
INLINE void start_stage(const Copiers* copiers, Tile tile, int step, Address stage, int share,
                        int shares, uint4* held) {
  const int done = step * TILE_K, depth = tile.depth - done;
  const Operand a = part_of(tile.a, 0, done), b = part_of(tile.b, 0, done);
  UNROLL
  for (int i = share * CHUNKS / shares; i < (share + 1) * CHUNKS / shares; ++i) {
    if (i < A_CHUNKS) {
      start_copy(&copiers->a, A_SLICE, a, depth, stage, i, held + i);
    } else {
      start_copy(&copiers->b, B_SLICE, b, depth, stage + A_BYTES, i - A_CHUNKS, held + i);
    }
  }
}

INLINE void close_stage(const Copiers* copiers, Address stage, const uint4* held) {
  finish_copies(&copiers->a, A_SLICE, stage, held);
  finish_copies(&copiers->b, B_SLICE, stage + A_BYTES, held + A_CHUNKS);
  CLOSE_COPIES;
}

// What a warp multiplies in one turn: 32 bytes of K.
typedef struct {
  RowFragment a[BLOCKS_M];
  ColumnFragment b[BLOCKS_N];
} Factors;

INLINE void read_factors(Address stage, int row, int column, int turn, Factors* factors) {
  const int k = turn * 32 / BYTES;
  UNROLL
  for (int i = 0; i < BLOCKS_M; ++i) factors->a[i] = read_rows(stage, A_SLICE, row + i * 16, k);
  UNROLL
  for (int j = 0; j < BLOCKS_N; ++j)
    factors->b[j] = read_columns(stage + A_BYTES, B_SLICE, column + j * 16, k);
}

INLINE void add_products(const Factors* factors, sum_t* sums) {
  UNROLL
  for (int i = 0; i < BLOCKS_M * BLOCKS_N; ++i)
    multiply(factors->a[i / BLOCKS_N], factors->b[i % BLOCKS_N], sums + i * BLOCK_SUMS);
}

kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) KERNEL_ATTRIBUTES void mma(
    PRODUCT_PARAMETERS JOINING_PARAMETERS) {
  local uint4 memory[STAGES * STAGE / 16] __attribute__((aligned(BANKS_BYTES)));
  DECLARE_MEETING;
  const Address stages = address_of(memory);
  const Product product = PRODUCT_FROM_PARAMETERS;
  const Tile tile = part_at(product, get_group_id(0), TILE_M, TILE_N);
  const uint warp = warp_index() % (WARPS_M * WARPS_N);
  const int row = warp / WARPS_N * WARP_M, column = warp % WARPS_N * WARP_N;
  const int steps = ceil_div(tile.depth, TILE_K);

  Copiers copiers;
  start_tile(&copiers.a, A_SLICE, tile.a, tile.row, get_local_id(0));
  start_tile(&copiers.b, B_SLICE, tile.b, tile.column, get_local_id(0));
  uint4 held[MOST_CHUNKS];
  UNROLL_BY(1)
  for (int step = 0; step < STAGES - 1; ++step) {
    start_stage(&copiers, tile, step, stages + step * STAGE, 0, 1, held);
    close_stage(&copiers, stages + step * STAGE, held);
  }
  sum_t sums[SUMS];
  UNROLL
  for (int i = 0; i < SUMS; ++i) sums[i] = 0;
  AWAIT_COPIES(STAGES - 2);
  barrier(CLK_LOCAL_MEM_FENCE);
  Factors factors[2];
  if (AHEAD) read_factors(stages, row, column, 0, &factors[0]);

  // Chunks that pass through registers need the whole step to arrive.
  const int shares = COPIES_ITSELF ? TURNS - 1 : 1;
  uint current = 0, vacant = (STAGES - 1) * STAGE;
  UNROLL_BY(1)
  for (int step = 0; step < steps; ++step) {
    UNROLL
    for (int turn = 0; turn < TURNS - AHEAD; ++turn) {
      read_factors(stages + current, row, column, turn + AHEAD, &factors[(turn + AHEAD) % 2]);
      if (turn < shares)
        start_stage(&copiers, tile, step + STAGES - 1, stages + vacant, turn, shares, held);
      add_products(&factors[turn % 2], sums);
    }
    close_stage(&copiers, stages + vacant, held);
    AWAIT_COPIES(STAGES - 2);
    barrier(CLK_LOCAL_MEM_FENCE);
    vacant = current;
    current = current == (STAGES - 1) * STAGE ? 0 : current + STAGE;
    if (AHEAD) {
      read_factors(stages + current, row, column, 0, &factors[0]);
      add_products(&factors[1], sums);
    }
  }
  AWAIT_COPIES(0);

  const bool has_rows = row + first_row_of_lane() < tile.c.rows - tile.row;
  if (!join_parts(meeting, product, get_group_id(0), has_rows ? get_local_id(0) : -1, GROUP_SIZE,
                  sums, SUMS / 4))
    return;
  store_blocks(tile.c, tile.row + row, tile.column + column, sums, BLOCKS_M, 16, BLOCKS_N);
}
