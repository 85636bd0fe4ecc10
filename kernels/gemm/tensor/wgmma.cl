// GEMM on Hopper. One work-item has the copy engine fill a ring of slices, while warpgroups of 128
// multiply them straight from local memory with wgmma. A work-group takes tile after tile, so the
// next tile's slices arrive while this one is written.
//
// Parameters  WARPGROUPS  that multiply    STRIPS  of 64 rows, for each of them
//             TILE_N                       STAGES  slices in the ring
//             SUM_REGISTERS, SUM_OPERANDS, SLICE_REGISTERS  wgmma's long lists, written by the host
// Arguments   maps  room for two tensor maps for each work-group

#define TILE_M (WARPGROUPS * STRIPS * 64)
#define CONSUMERS (WARPGROUPS * 128)
#define A_SLICE (TILE_M * LINE_BYTES)
#define STAGE (A_SLICE + TILE_N * LINE_BYTES)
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

// Addresses in local memory. A stage's barriers say when it is full and when it is empty again.
typedef struct {
  uint stages, full, empty;
  uint stage, phase;
} Ring;

INLINE void advance(Ring* ring) {
  if (++ring->stage < STAGES) return;
  ring->stage = 0;
  ring->phase ^= 1;
}

// Tells wgmma where the `quarter`th 32 bytes of K lie: the address, the distances between boxes and
// between groups of 8 lines, and the swizzle.
INLINE ulong describe(uint slice, bool k_major, int quarter) {
  const uint address = slice + quarter * (k_major ? 32 : 16 * LINE_BYTES);
  const ulong between_boxes = k_major ? 16 : TILE_K * LINE_BYTES, between_groups = 8 * LINE_BYTES;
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
              describe(a_slice + strip * 64 * LINE_BYTES, A_K_MAJOR, quarter)),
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

INLINE void produce(Product product, Ring ring, global const uchar* maps) {
  acquire_map(maps);
  acquire_map(maps + MAP_BYTES);
  const int tiles = tile_count(product, TILE_M, TILE_N);
  for (uint index = get_group_id(0); index < tiles; index += get_num_groups(0)) {
    const Tile tile = tile_at(product, index, TILE_M, TILE_N);
    for (uint done = 0; done < tile.depth; done += TILE_K, advance(&ring)) {
      const uint stage = ring.stages + ring.stage * STAGE, full = ring.full + ring.stage * 8;
      const int k = tile.first_k + done;
      wait_for(ring.empty + ring.stage * 8, ring.phase ^ 1);
      arrive_and_expect(full, STAGE);
      copy_slice(stage, maps, full, tile.a, tile.row, TILE_M, k, tile.matrix);
      copy_slice(stage + A_SLICE, maps + MAP_BYTES, full, tile.b, tile.column, TILE_N, k,
                 tile.matrix);
    }
  }
}

INLINE void consume(Product product, Ring ring, uint warp) {
  const int first_row = warp / 4 * STRIPS * 64;
  const bool leader = get_local_id(0) % 128 == 0;
  const int tiles = tile_count(product, TILE_M, TILE_N);
  for (uint index = get_group_id(0); index < tiles; index += get_num_groups(0)) {
    const Tile tile = tile_at(product, index, TILE_M, TILE_N);
    sum_t sums[STRIPS * STRIP_SUMS];
    UNROLL
    for (int i = 0; i < STRIPS * STRIP_SUMS; ++i) sums[i] = 0;
    pin(sums);

    uint previous = 0, done = 0;
    UNROLL_BY(1)
    do {
      const uint stage = ring.stages + ring.stage * STAGE;
      wait_for(ring.full + ring.stage * 8, ring.phase);
      start_products(stage + first_row * LINE_BYTES, stage + A_SLICE, sums);
      ASM(SM90A "wgmma.wait_group.sync.aligned 1;" :: : "memory");
      if (done > 0 && leader) arrive(ring.empty + previous * 8);
      previous = ring.stage;
      advance(&ring);
      done += TILE_K;
    } while (done < tile.depth);
    ASM(SM90A "wgmma.wait_group.sync.aligned 0;" :: : "memory");
    if (leader) arrive(ring.empty + previous * 8);
    pin(sums);
    store_warp_block(tile.c, tile.row + first_row + warp % 4 * 16, tile.column, sums, STRIPS, 64,
                     TILE_N / 8);
  }
}

kernel __attribute__((reqd_work_group_size(CONSUMERS + 32, 1, 1))) void wgmma(PRODUCT_PARAMETERS,
                                                                              global uchar* maps,
                                                                              long maps_offset) {
  // The swizzle repeats every 1024 bytes, so the ring must start at such a multiple.
  local uint4 memory[(1024 + STAGES * STAGE + 2 * MAP_BYTES + 2 * STAGES * 8) / 16];
  const uint stages = (shared_address(memory) + 1023) & 0x3fc00, drafts = stages + STAGES * STAGE;
  const uint full = drafts + 2 * MAP_BYTES;
  const Ring ring = {stages, full, full + STAGES * 8, 0, 0};
  const Product product = PRODUCT_FROM_PARAMETERS;
  maps += maps_offset + get_group_id(0) * 2 * MAP_BYTES;

  const uint warp = warp_index();
  if (warp == 0) make_map(maps, drafts, product.a, TILE_M, k, batch);
  if (warp == 1) make_map(maps + MAP_BYTES, drafts + MAP_BYTES, product.b, TILE_N, k, batch);
  if (get_local_id(0) == CONSUMERS) {
    for (int stage = 0; stage < STAGES; ++stage) {
      init_barrier(ring.full + stage * 8, 1);
      init_barrier(ring.empty + stage * 8, WARPGROUPS);
    }
    ASM("fence.proxy.async;" :: : "memory");
  }
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

  if (warp < CONSUMERS / 32) {
    consume(product, ring, warp);
  } else if (get_local_id(0) == CONSUMERS) {
    produce(product, ring, maps);
  }
}
