// GEMM on Hopper. Some work-items fill a ring of slices, as copy_engine.cl or gathering.cl says,
// while warpgroups of 128 multiply them straight from local memory with wgmma. A work-group takes
// tile after tile, so the next tile's slices arrive while this one is written.
//
// Parameters  those of ring.cl
//             SUM_REGISTERS, SUM_OPERANDS, SLICE_REGISTERS  wgmma's long lists, written by the host

#define STRIP_SUMS (TILE_N / 2)

#define TEXT_NOW(x) #x
#define TEXT(x) TEXT_NOW(x)
#if INPUT == F16
#define WGMMA_TYPES "k16.f32.f16.f16"
#elif INPUT == BF16
#define WGMMA_TYPES "k16.f32.bf16.bf16"
#elif INPUT == TF32
#define WGMMA_TYPES "k8.f32.tf32.tf32"
#else
#define WGMMA_TYPES "k32.s32.s8.s8"
#endif

// Add to the sums; then, where the type has them, the signs of A and B and their transposes.
#if INPUT == I8
#define WGMMA_FLAGS "1"
#elif INPUT == TF32
#define WGMMA_FLAGS "1, 1, 1"
#else
#define WGMMA_FLAGS "1, 1, 1, " TEXT(A_TRANSPOSED) ", " TEXT(B_TRANSPOSED)
#endif

// Tells wgmma where the `quarter`th 32 bytes of K lie: the address, the distances between boxes and
// between groups of 8 lines, and the swizzle.
INLINE ulong describe(uint slice, bool k_major, int quarter) {
  const uint address = slice + quarter * (k_major ? 32 : 16 * SLICE_BYTES);
  const ulong between_boxes = k_major ? 16 : TILE_K * SLICE_BYTES, between_groups = 8 * SLICE_BYTES;
  return address / 16 | between_boxes / 16 << 16 | between_groups / 16 << 32 | 1UL << 62;
}

INLINE void start_products(uint a_slice, uint b_slice, sum_t* sums) {
  ASM(SM90A "wgmma.fence.sync.aligned;" :: : "memory");
  UNROLL
  for (int quarter = 0; quarter < 4; ++quarter) {
    UNROLL
    for (int strip = 0; strip < STRIPS; ++strip) {
      sum_t* c = sums + strip * STRIP_SUMS;
      ASM(SM90A "wgmma.mma_async.sync.aligned.m64n" TEXT(TILE_N) WGMMA_TYPES
          " {" SUM_REGISTERS "}, " SLICE_REGISTERS ", " WGMMA_FLAGS ";" : SUM_OPERANDS(c) : "l"(
              describe(a_slice + strip * 64 * SLICE_BYTES, A_K_MAJOR, quarter)),
          "l"(describe(b_slice, B_K_MAJOR, quarter)));
    }
  }
  ASM(SM90A "wgmma.commit_group.sync.aligned;" :: : "memory");
}

// The compiler does not know that wgmma writes later, and must not move uses of the sums past here.
INLINE void pin(sum_t* sums) {
  UNROLL
  for (int i = 0; i < STRIPS * STRIP_SUMS; ++i) ASM("" : SUM_OPERAND(sums[i])::"memory");
}

INLINE void multiply_tile(Ring* ring, int first_row, int depth, sum_t* sums) {
  const bool leader = get_local_id(0) % 128 == 0;
  UNROLL
  for (int i = 0; i < STRIPS * STRIP_SUMS; ++i) sums[i] = 0;
  pin(sums);

  uint previous = 0, done = 0;
  UNROLL_BY(1)
  do {
    const Address stage = slices_of(*ring);
    wait_for(full_barrier(*ring, ring->stage), ring->phase);
    SEE_FILLED_STAGE;
    start_products(stage + first_row * SLICE_BYTES, stage + A_BYTES, sums);
    ASM(SM90A "wgmma.wait_group.sync.aligned 1;" :: : "memory");
    if (done > 0 && leader) arrive(empty_barrier(*ring, previous));
    previous = ring->stage;
    advance(ring);
    done += TILE_K;
  } while (done < depth);
  ASM(SM90A "wgmma.wait_group.sync.aligned 0;" :: : "memory");
  if (leader) arrive(empty_barrier(*ring, previous));
  pin(sums);
}

INLINE void consume(Product product, Ring ring, Meeting meeting, uint warp) {
  const int first_row = warp / 4 * STRIPS * 64, row = first_row + warp % 4 * 16;
  const int pieces = tile_count(product, TILE_M, TILE_N) * part_count(product);
  for (uint index = get_group_id(0); index < pieces; index += get_num_groups(0)) {
    const Tile tile = part_at(product, index, TILE_M, TILE_N);
    sum_t sums[STRIPS * STRIP_SUMS];
    multiply_tile(&ring, first_row, tile.depth, sums);
    const bool has_rows = row + first_row_of_lane() < tile.c.rows - tile.row;
    if (join_parts(meeting, product, index, has_rows ? get_local_id(0) : -1, CONSUMERS, sums,
                   STRIPS * STRIP_SUMS / 4))
      store_blocks(tile.c, tile.row + row, tile.column, sums, STRIPS, 64, TILE_N / 16);
  }
}

kernel __attribute__((reqd_work_group_size(CONSUMERS + PRODUCERS, 1, 1))) void wgmma(
    PRODUCT_PARAMETERS JOINING_PARAMETERS FILLING_PARAMETERS) {
  // The swizzle repeats every 1024 bytes, so the ring must start at such a multiple. After it
  // there is room for the drafts of the tensor maps.
  local uint4 memory[(1024 + STAGES * STAGE + MAPS * MAP_BYTES + 2 * STAGES * 8) / 16];
  DECLARE_MEETING;
  const Address stages = (address_of(memory) + 1023) & 0x3fc00;
  const Ring ring = {stages, stages + STAGES * STAGE + MAPS * MAP_BYTES, 0, 0};
  const Product product = PRODUCT_FROM_PARAMETERS;

  const uint warp = warp_index();
  prepare_filling(product, ring, warp, MY_MAPS);
  if (get_local_id(0) == CONSUMERS) {
    for (int stage = 0; stage < STAGES; ++stage) {
      init_barrier(full_barrier(ring, stage), FILLERS);
      init_barrier(empty_barrier(ring, stage), WARPGROUPS);
    }
    ASM("fence.proxy.async;" :: : "memory");
  }
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

  if (warp < CONSUMERS / 32) {
    consume(product, ring, meeting, warp);
  } else {
    fill_ring(product, ring, MY_MAPS);
  }
}
