// Hopper's tensor copy engine, and the barriers on which its copies complete.
//
// SM90A hides an instruction from the compiler until the host has retargeted the PTX.
//
// Layout      a slice is made of lines of 128 bytes, swizzled. K-major, there is one line for each
//             row; otherwise each 64 rows form a box of their own, with one line for each k
// Parameters  STRIDE_UNIT  the bytes in which the driver's assembler counts a map's strides

#define SM90A "//@"
#define BYTES ((int)sizeof(in_t))
#define LINE_BYTES 128
#define TILE_K (LINE_BYTES / BYTES)
#define BOX_ROWS 64
#define MAP_BYTES 128

INLINE void init_barrier(uint barrier, uint arrivals) {
  ASM("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(barrier), "r"(arrivals) : "memory");
}

INLINE void arrive(uint barrier) {
  ASM("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(barrier) : "memory");
}

INLINE void arrive_and_expect(uint barrier, uint bytes) {
  ASM("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier),
      "r"(bytes) : "memory");
}

INLINE void wait_for(uint barrier, uint phase) {
  uint done;
  do {
    ASM("{.reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2; selp.u32 %0, 1, 0, "
        "p;}" : "=r"(done) : "r"(barrier),
        "r"(phase) : "memory");
  } while (!done);
}

#define SET_FIELD(field, width, operands, value)                                           \
  ASM(SM90A "tensormap.replace.tile." field ".shared::cta.b1024." width " [%0], " operands \
            ";" : : "r"(draft),                                                            \
      value : "memory")

// Describes an operand as three dimensions: along a line, its lines, and the batch.
INLINE void fill_map(uint draft, Operand from, int rows, int k, int batch) {
  const uint length = from.k_major ? k : from.size, lines = from.k_major ? from.size : k;
  SET_FIELD("global_address", "b64", "%1", "l"(from.data));
  SET_FIELD("rank", "b32", "%1", "n"(2));
  SET_FIELD("global_dim", "b32", "0, %1", "r"(length));
  SET_FIELD("global_dim", "b32", "1, %1", "r"(lines));
  SET_FIELD("global_dim", "b32", "2, %1", "r"(from.stride ? batch : 1));
  SET_FIELD("global_stride", "b64", "0, %1", "l"((ulong)from.ld * BYTES / STRIDE_UNIT));
  SET_FIELD("global_stride", "b64", "1, %1", "l"((ulong)from.stride * BYTES / STRIDE_UNIT));
  SET_FIELD("box_dim", "b32", "0, %1", "r"(TILE_K));
  SET_FIELD("box_dim", "b32", "1, %1", "r"(from.k_major ? rows : TILE_K));
  SET_FIELD("box_dim", "b32", "2, %1", "r"(1));
  SET_FIELD("element_stride", "b32", "0, %1", "r"(1));
  SET_FIELD("element_stride", "b32", "1, %1", "r"(1));
  SET_FIELD("element_stride", "b32", "2, %1", "r"(1));
  SET_FIELD("elemtype", "b32", "%1", "n"(BYTES / 2));  // unsigned, of 1, 2 or 4 bytes
  SET_FIELD("swizzle_mode", "b32", "%1", "n"(3));      // 128 bytes
}

// The host knows no device address, so one warp drafts the map in local memory and publishes it.
INLINE void make_map(global uchar* map, uint draft, Operand from, int rows, int k, int batch) {
  const uint lane = get_local_id(0) % 32;
  ASM("st.shared.b32 [%0], 0; bar.warp.sync -1;" ::"r"(draft + lane * 4) : "memory");
  if (lane == 0) fill_map(draft, from, rows, k, batch);
  ASM("bar.warp.sync -1;" :: : "memory");
  ASM(SM90A
      "tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu.sync.aligned"
      " [%0], [%1], 128;" ::"l"(map),
      "r"(draft) : "memory");
}

INLINE void acquire_map(global const uchar* map) {
  ASM(SM90A "fence.proxy.tensormap::generic.acquire.gpu [%0], 128;" ::"l"(map) : "memory");
}

INLINE void copy_box(uint to, global const uchar* map, uint barrier, int x, int y, int z) {
  ASM("cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes"
      " [%0], [%1, {%3, %4, %5}], [%2];" ::"r"(to),
      "l"(map), "r"(barrier), "r"(x), "r"(y), "r"(z) : "memory");
}

// What lies past an edge arrives as zeros.
INLINE void copy_slice(uint to, global const uchar* map, uint barrier, Operand from, int first_row,
                       int rows, int k, int matrix) {
  const int z = from.stride ? matrix : 0;
  if (from.k_major) {
    copy_box(to, map, barrier, k, first_row, z);
    return;
  }
  UNROLL
  for (int row = 0; row < rows; row += BOX_ROWS) {
    copy_box(to + row * LINE_BYTES, map, barrier, first_row + row, k, z);
  }
}
