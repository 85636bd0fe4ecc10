// GEMM for GPUs. A work-group owns one tile of C and walks along K. While it multiplies one slice
// of A and B from local memory, it fetches the next into registers, and stashes that in a second
// buffer; so there is one barrier a step. Each work-item keeps its sums in registers.
// elements.cl or words.cl says what a step along K is.
//
// Layout      a slice is [k][quads of rows]. Local memory is only ever used as whole quads, since
//             some compilers mistranslate anything else
// Parameters  GROUP_M, GROUP_N  work-items down and across the tile
//             GROUP_K           copies of those, which share out each slice's depth
//             ITEM_M, ITEM_N    a work-item's part of the tile    TILE_K  the steps of a slice
//             FETCH_K           the width of a load from an aligned K-major operand
//             REPEAT            work-items that have no piece to fetch repeat another's
//             AT_ONCE           what is fetched is stashed at once, which frees its registers
//             RELAY             an unaligned C leaves through local memory

#define TILE_M (GROUP_M * ITEM_M)
#define TILE_N (GROUP_N * ITEM_N)
#define PLANE (GROUP_M * GROUP_N)
#define GROUP_SIZE (PLANE * GROUP_K)
#define SLICE_K (TILE_K * STEP_K)
#define ITEM_K (TILE_K / GROUP_K)
#define QUADS_M (ITEM_M / 4)
#define QUADS_N (ITEM_N / 4)
#define QUADS (ITEM_M * QUADS_N)

// Work-items that stash along K would all hit one bank without the extra quad.
#define A_PITCH (TILE_M / 4 + A_K_MAJOR)
#define B_PITCH (TILE_N / 4 + B_K_MAJOR)
#define STAGE (TILE_K * (A_PITCH + B_PITCH))
#define EXCHANGE (GROUP_K > 1 ? TILE_M * TILE_N / 4 : 0)
#define RELAYED (RELAY && !C_ALIGNED ? GROUP_M * TILE_N / 4 : 0)
#define LARGER(a, b) ((a) > (b) ? (a) : (b))
#define LOCAL_QUADS LARGER(2 * STAGE, LARGER(EXCHANGE, RELAYED))

// A slice is fetched in pieces of 4 rows by `width` steps of K.
#define A_WIDTH (A_K_MAJOR && A_ALIGNED ? FETCH_STEPS : 1)
#define B_WIDTH (B_K_MAJOR && B_ALIGNED ? FETCH_STEPS : 1)
#define PIECES(rows, width) ((rows) / 4 * TILE_K / (width))
#define PASSES(rows, width) ((PIECES(rows, width) + GROUP_SIZE - 1) / GROUP_SIZE)
#define A_PASSES PASSES(TILE_M, A_WIDTH)
#define B_PASSES PASSES(TILE_N, B_WIDTH)
#define MOST_PASSES LARGER(A_PASSES, B_PASSES)

// How one operand's slices travel. All but `first_row` is known at compile time.
typedef struct {
  int first_row, rows, width, pitch;
} Route;

// The quad of rows (x) and the first step (y) of a work-item's piece. Neighbours read neighbours.
INLINE int2 piece_at(Operand from, Route route, int pass) {
  uint piece = pass * GROUP_SIZE + (uint)get_local_id(0) % GROUP_SIZE;
  if (REPEAT) piece %= PIECES(route.rows, route.width);
  const uint along_k = TILE_K / route.width, quads = route.rows / 4;
  return from.k_major ? (int2)(piece / along_k, piece % along_k * route.width)
                      : (int2)(piece % quads, piece / quads);
}

INLINE bool has_piece(Route route, int pass) {
  const int left = PIECES(route.rows, route.width) - pass * GROUP_SIZE;
  return REPEAT || left >= GROUP_SIZE || (int)get_local_id(0) < left;
}

// Elements of K from `depth` on give zero.
INLINE void fetch(Operand from IMAGE_PARAMETER, Route route, int depth, fetched4* fetched) {
  UNROLL_UP_TO(MOST_PASSES)
  for (int pass = 0; pass < PASSES(route.rows, route.width); ++pass) {
    const int2 at = piece_at(from, route, pass);
    const int row = route.first_row + at.x * 4;
    fetched4* quads = fetched + pass * route.width;
    if (!has_piece(route, pass) || (depth < SLICE_K && at.y * STEP_K >= depth)) {
      UNROLL_UP_TO(FETCH_STEPS)
      for (int x = 0; x < route.width; ++x) quads[x] = 0;
    } else {
      fetch_piece(WITH_IMAGE(from, image), row, at.y * STEP_K, depth, route.width, quads);
    }
  }
}

INLINE void stash(Operand from, Route route, const fetched4* fetched, local sum4* slice) {
  UNROLL_UP_TO(MOST_PASSES)
  for (int pass = 0; pass < PASSES(route.rows, route.width); ++pass) {
    const int2 at = piece_at(from, route, pass);
    if (!has_piece(route, pass)) continue;
    UNROLL_UP_TO(FETCH_STEPS)
    for (int x = 0; x < route.width; ++x) {
      slice[INDEX(at.y * route.pitch + at.x) + x * route.pitch] =
          as_factors(from, fetched[pass * route.width + x]);
    }
  }
}

// A work-item's first quad of rows (x) and of columns (y). Each 32 work-items cover 4 by 8 quads in
// a zigzag, with which local memory serves them in the fewest cycles.
INLINE int2 place_in_plane(uint item) {
  const uint block = item / 32, blocks_across = GROUP_N / 8;
  return (int2)(block / blocks_across * 4 + item / 16 % 2 * 2 + item % 2,
                block % blocks_across * 8 + item / 2 % 8);
}

typedef struct {
  sum4 a[QUADS_M], b[QUADS_N];
} Factors;

INLINE void read_factors(local const sum4* a, local const sum4* b, int step, Factors* factors) {
  UNROLL
  for (int i = 0; i < QUADS_M; ++i) factors->a[i] = a[step * A_PITCH + i * GROUP_M];
  UNROLL
  for (int j = 0; j < QUADS_N; ++j) factors->b[j] = b[step * B_PITCH + j * GROUP_N];
}

INLINE void add_outer_product(const Factors* factors, sum4 sums[QUADS]) {
  UNROLL
  for (int i = 0; i < ITEM_M; ++i) {
    const sum_t a = ELEMENT(factors->a[i / 4], i % 4);
    UNROLL
    for (int j = 0; j < QUADS_N; ++j)
      sums[i * QUADS_N + j] = add_step(a, factors->b[j], sums[i * QUADS_N + j]);
  }
}

// Leaves the total in plane 0, adding the others in order.
INLINE void gather_planes(int plane, local sum4* exchange, sum4 sums[QUADS]) {
  for (int giver = 1; giver < GROUP_K; ++giver) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (plane == giver) {
      UNROLL
      for (int i = 0; i < QUADS; ++i) exchange[i * PLANE] = sums[i];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (plane == 0) {
      UNROLL
      for (int i = 0; i < QUADS; ++i) sums[i] += exchange[i * PLANE];
    }
  }
}

INLINE void store_sums(Tile tile, int2 place, sum4 sums[QUADS], bool plain) {
  UNROLL
  for (int i = 0; i < ITEM_M; ++i) {
    const int row = tile.row + (place.x + i / 4 * GROUP_M) * 4 + i % 4;
    UNROLL
    for (int j = 0; j < QUADS_N; ++j) {
      store_quad(tile.c, row, tile.column + (place.y + j * GROUP_N) * 4, sums[i * QUADS_N + j],
                 plain);
    }
  }
}

// As the first of a quad, in a C that ends there.
INLINE void store_sum(Output c, int row, int column, sum_t sum) {
  if (column >= c.columns) return;
  c.columns = column + 1;
  store_quad(c, row, column, (sum4)sum, false);
}

// Hands the sums round, GROUP_M rows at a time, so that neighbours store neighbouring elements.
// Over a bus, each scattered one would be a packet of its own.
INLINE void relay_sums(Tile tile, int plane, uint item, local sum4* rows, sum4 sums[QUADS]) {
  const int2 place = place_in_plane(item);
  local sum4* const mine = rows + INDEX(place.x * (TILE_N / 4) + place.y);
  UNROLL_BY(1)
  for (int i = 0; i < ITEM_M; ++i) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (plane == 0) {
      UNROLL
      for (int j = 0; j < QUADS_N; ++j) mine[j * GROUP_N] = sums[j];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL
    for (int turn = 0; turn < ITEM_N; ++turn) {
      const uint at = turn * PLANE + item;
      const sum4 quad = rows[INDEX(at / 4)];
      const sum_t even = item & 2 ? quad.z : quad.x, odd = item & 2 ? quad.w : quad.y;
      if (plane > 0) continue;
      store_sum(tile.c, tile.row + (at / TILE_N + i / 4 * GROUP_M) * 4 + i % 4,
                tile.column + at % TILE_N, item & 1 ? odd : even);
    }
    // The rows move up, since clspv unrolls no loop that has a barrier, and gets sums[i] wrong.
    UNROLL
    for (int x = 0; x < QUADS - QUADS_N; ++x) sums[x] = sums[x + QUADS_N];
  }
}

kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void tiled(
    PRODUCT_PARAMETERS JOINING_PARAMETERS) {
  local sum4 slices[LOCAL_QUADS];
  DECLARE_MEETING;
  const Product product = PRODUCT_FROM_PARAMETERS;
  const Tile tile = part_at(product, get_group_id(0), TILE_M, TILE_N);
  const Route a_route = {tile.row, TILE_M, A_WIDTH, A_PITCH};
  const Route b_route = {tile.column, TILE_N, B_WIDTH, B_PITCH};
  const uint item = (uint)get_local_id(0) % PLANE;
  const int plane = GROUP_K > 1 ? (uint)get_local_id(0) / PLANE : 0;
  const int2 place = place_in_plane(item);
  local sum4* const b_slices = slices + TILE_K * A_PITCH;
  local const sum4* const my_a = slices + INDEX(plane * ITEM_K * A_PITCH + place.x);
  local const sum4* const my_b = b_slices + INDEX(plane * ITEM_K * B_PITCH + place.y);

  // The last slice may be short. Taking it first leaves the loop with no edge to check.
  const int last_k = (tile.depth - 1) / SLICE_K * SLICE_K;
  fetched4 a_fetched[A_PASSES * A_WIDTH], b_fetched[B_PASSES * B_WIDTH];
  fetch(WITH_IMAGE(part_of(tile.a, 0, last_k), a_image), a_route, tile.depth - last_k, a_fetched);
  fetch(WITH_IMAGE(part_of(tile.b, 0, last_k), b_image), b_route, tile.depth - last_k, b_fetched);
  stash(tile.a, a_route, a_fetched, slices);
  stash(tile.b, b_route, b_fetched, b_slices);
  barrier(CLK_LOCAL_MEM_FENCE);

  sum4 sums[QUADS];
  UNROLL
  for (int i = 0; i < QUADS; ++i) sums[i] = 0;
  Factors factors[2];  // read one step ahead of their use, across the barrier too
  read_factors(my_a, my_b, 0, &factors[0]);

  int stage = 0;
  for (int done = 0; done < last_k; done += SLICE_K) {
    fetch(WITH_IMAGE(part_of(tile.a, 0, done), a_image), a_route, SLICE_K, a_fetched);
    if (AT_ONCE) stash(tile.a, a_route, a_fetched, slices + (STAGE - stage));
    fetch(WITH_IMAGE(part_of(tile.b, 0, done), b_image), b_route, SLICE_K, b_fetched);
    if (AT_ONCE) stash(tile.b, b_route, b_fetched, b_slices + (STAGE - stage));
    UNROLL
    for (int step = 0; step < ITEM_K - 1; ++step) {
      read_factors(my_a + stage, my_b + stage, step + 1, &factors[(step + 1) % 2]);
      add_outer_product(&factors[step % 2], sums);
      END_OF_STEP;
    }
    stage = STAGE - stage;
    if (!AT_ONCE) {
      stash(tile.a, a_route, a_fetched, slices + stage);
      stash(tile.b, b_route, b_fetched, b_slices + stage);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    read_factors(my_a + stage, my_b + stage, 0, &factors[0]);
    add_outer_product(&factors[1], sums);
  }
  UNROLL_BY(1)
  for (int step = 0; step < ITEM_K; step += 2) {
    read_factors(my_a + stage, my_b + stage, step + 1, &factors[1]);
    add_outer_product(&factors[0], sums);
    read_factors(my_a + stage, my_b + stage, min(step + 2, ITEM_K - 1), &factors[0]);
    add_outer_product(&factors[1], sums);
  }
  UNROLL
  for (int i = 0; i < QUADS; ++i) sums[i] = totals_of(sums[i]);

  gather_planes(plane, slices + item, sums);
  if (!join_parts(meeting, product, get_group_id(0), plane == 0 ? item : -1, PLANE, sums, QUADS))
    return;
#if RELAYED
  relay_sums(tile, plane, item, slices, sums);
#else
  if (plane > 0) return;
  if (ACTIVATION < TANH && is_plain_block(tile.c, tile.row, tile.column, TILE_M, TILE_N)) {
    store_sums(tile, place, sums, true);
  } else {
    store_sums(tile, place, sums, false);
  }
#endif
}
