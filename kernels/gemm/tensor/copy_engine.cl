// Fills the ring through Hopper's tensor copy engine, which one work-item drives.
//
// It takes three times as long over a line past an operand's edge as over a real one. So each
// operand has a second map, whose box holds just the rows of its last tile. The rest of such a
// slice keeps old values, whose sums are never stored.
//
// Parameters  STRIDE_UNIT  the bytes in which the driver's assembler counts a map's strides
// Arguments   maps         room for MAPS tensor maps for each work-group

#define PRODUCERS 32
#define FILLERS 1  // that arrive at a stage's barrier
#define FILLING_PARAMETERS , global uchar *maps, long maps_offset
#define MY_MAPS (maps + maps_offset + get_group_id(0) * MAPS * MAP_BYTES)
#define BOX_ROWS 64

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

// How one operand's slices arrive for one tile.
typedef struct {
  global const uchar* map;
  int first_row, rows, matrix;
} Feed;

INLINE void start_feed(Feed* feed, global const uchar* maps, Operand from, int first_row, int rows,
                       int matrix) {
  const int left = min(from.size - first_row, rows);
  global const uchar* const map = from.k_major && left < rows ? maps + MAP_BYTES : maps;
  if (map != feed->map) acquire_map(map);
  *feed = (Feed){map, first_row, from.k_major ? left : ceil_div(left, BOX_ROWS) * BOX_ROWS,
                 from.stride ? matrix : 0};
}

// What lies past the end of K arrives as zeros.
INLINE void copy_slice(uint to, Feed feed, uint barrier, Slice slice, int k) {
  if (slice.k_major) {
    copy_box(to, feed.map, barrier, k, feed.first_row, feed.matrix);
    return;
  }
  UNROLL
  for (int row = 0; row < slice.rows; row += BOX_ROWS) {
    if (row < feed.rows)
      copy_box(to + row * SLICE_BYTES, feed.map, barrier, feed.first_row + row, k, feed.matrix);
  }
}

INLINE void make_maps(global uchar* maps, Address drafts, uint nth, Product p, Operand from,
                      int rows) {
  const bool for_edge = nth % 2;
  if (!for_edge || (from.k_major && from.size % rows != 0)) {
    make_map(maps + nth * MAP_BYTES, drafts + nth * MAP_BYTES, from,
             for_edge ? from.size % rows : rows, p.k, p.batch);
  }
}

// Comes before the work-group's barrier.
INLINE void prepare_filling(Product p, Ring ring, uint warp, global uchar* maps) {
  const Address drafts = ring.stages + STAGES * RING_STAGE;
  if (warp < 2) {
    make_maps(maps, drafts, warp, p, p.a, TILE_M);
  } else if (B_IN_RING && warp < MAPS) {
    make_maps(maps, drafts, warp, p, p.b, TILE_N);
  }
}

INLINE void fill_ring(Product product, Ring ring, global const uchar* maps) {
  if (get_local_id(0) != CONSUMERS) return;
  const int pieces = tile_count(product, TILE_M, TILE_N) * part_count(product);
  Feed a = {0}, b = {0};
  for (uint index = get_group_id(0); index < pieces; index += get_num_groups(0)) {
    const Tile tile = part_at(product, index, TILE_M, TILE_N);
    start_feed(&a, maps, tile.a, tile.row, TILE_M, tile.matrix);
    if (B_IN_RING) start_feed(&b, maps + 2 * MAP_BYTES, tile.b, tile.column, TILE_N, tile.matrix);
    for (uint done = 0; done < tile.depth; done += TILE_K, advance(&ring)) {
      const Address stage = slices_of(ring), full = full_barrier(ring, ring.stage);
      wait_for(empty_barrier(ring, ring.stage), ring.phase ^ 1);
      arrive_and_expect(full, (a.rows + b.rows) * SLICE_BYTES);
      copy_slice(stage, a, full, A_SLICE, tile.first_k + done);
      if (B_IN_RING) copy_slice(stage + A_BYTES, b, full, B_SLICE, tile.first_k + done);
    }
  }
}

#define SEE_FILLED_STAGE
