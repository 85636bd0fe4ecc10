// Fills the ring chunk by chunk, which works for a window onto a convolution's tensor too. Unlike
// the copy engine, it has nothing to set up first.

#define PRODUCERS COPIERS
#define FILLERS COPIERS  // that arrive at a stage's barrier
#define FILLING_PARAMETERS
#define MY_MAPS 0

INLINE void prepare_filling(Product p, Ring ring, uint warp, global uchar* no_maps) {}

INLINE void gather_slice(const Copier* copier, Slice slice, Operand from, int depth, Address to) {
  UNROLL
  for (int i = 0; i < chunks_for_each(slice); ++i) start_copy(copier, slice, from, depth, to, i, 0);
}

INLINE void fill_ring(Product product, Ring ring, global const uchar* no_maps) {
  const int pieces = tile_count(product, TILE_M, TILE_N) * part_count(product);
  for (uint index = get_group_id(0); index < pieces; index += get_num_groups(0)) {
    const Tile tile = part_at(product, index, TILE_M, TILE_N);
    Copier a, b;
    start_tile(&a, A_SLICE, tile.a, tile.row, get_local_id(0) - CONSUMERS);
    if (B_IN_RING) start_tile(&b, B_SLICE, tile.b, tile.column, get_local_id(0) - CONSUMERS);
    UNROLL_BY(1)
    for (int done = 0; done < tile.depth; done += TILE_K, advance(&ring)) {
      const Address stage = slices_of(ring);
      const int depth = tile.depth - done;
      wait_for(empty_barrier(ring, ring.stage), ring.phase ^ 1);
      gather_slice(&a, A_SLICE, part_of(tile.a, 0, done), depth, stage);
      if (B_IN_RING) gather_slice(&b, B_SLICE, part_of(tile.b, 0, done), depth, stage + A_BYTES);
      ASM("cp.async.mbarrier.arrive.noinc.shared::cta.b64 [%0];" ::"r"(
          full_barrier(ring, ring.stage)) : "memory");
    }
  }
  ASM("cp.async.wait_all;" :: : "memory");
}

// wgmma reads local memory by another path than the one that these copies write by.
#define SEE_FILLED_STAGE ASM("fence.proxy.async.shared::cta;" :: : "memory")
