// GEMM on Hopper. Some work-items fill a ring of slices, as copy_engine.cl or gathering.cl says,
// while warpgroups of 128 consume() them. A work-group takes tile after tile, so the next tile's
// slices arrive while this one is written.

kernel __attribute__((reqd_work_group_size(CONSUMERS + PRODUCERS, 1, 1))) void wgmma(
    PRODUCT_PARAMETERS JOINING_PARAMETERS FILLING_PARAMETERS) {
  // The swizzle repeats every 1024 bytes, so the ring must start at such a multiple. After it
  // there is room for the drafts of the tensor maps.
  local uint4 memory[(1024 + STAGES * RING_STAGE + MAPS * MAP_BYTES + 2 * STAGES * 8) / 16];
  DECLARE_OWN_MEMORY;
  DECLARE_MEETING;
  const Address stages = (address_of(memory) + 1023) & 0x3fc00;
  const Ring ring = {stages, stages + STAGES * RING_STAGE + MAPS * MAP_BYTES, 0, 0};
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
    consume(product, ring, meeting, warp, own);
  } else {
    fill_ring(product, ring, MY_MAPS);
  }
}
