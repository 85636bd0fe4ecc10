// Warpgroups that multiply by quantised weights. wgmma takes only its first operand from registers,
// so it works out the transpose of C: each warpgroup decodes 64 columns of the tile, and the
// activations in the ring are the second operand.
//
// Parameters  SPANS            of weights, that a warp has room for. See staging.cl
//             OTHER_REGISTERS  those that follow the sums in wgmma's list

#define SLICE_RUNS (TILE_K / 16)
#define MEET_THE_WARP ASM("bar.warp.sync -1;" :: : "memory")

// A span of weights in local memory, as a lane sees it. It has two rows of them, and the four lanes
// that share those have each worked out the scales of one slice.
typedef struct {
  local const uint4* chunks;
  StoredBlock firsts[2];
  PairLine lines[SLICE_RUNS][2];
} Span;

INLINE Block block_in(const Span* span, int lower, uint k) {
  return staged_block(span->chunks, get_local_id(0) % 32 / 4 + 8 * lower, span->firsts[lower],
                      k / BLOCK_VALUES);
}

INLINE void open_span(Span* span, local const uint4* chunks, Operand from, int column,
                      int first_k) {
  span->chunks = chunks;
  UNROLL
  for (int lower = 0; lower < 2; ++lower) {
    span->firsts[lower] = first_block(from, column, get_local_id(0) % 32 / 4 + 8 * lower, first_k);
    UNROLL
    for (int run = 0; run < SLICE_RUNS; run += RUNS_A_SCALE) {
      const uint k = (uint)get_local_id(0) % 4 * TILE_K + 16 * run;
      span->lines[run][lower] = in_pairs(block_in(span, lower, k), k % BLOCK_VALUES / 16);
    }
  }
}

INLINE uint from_quarter(uint word, int quarter) {
  ASM("shfl.sync.idx.b32 %0, %0, %1, 0x1c1f, -1;" : "+r"(word) : "r"(quarter));
  return word;
}

// Of each run, a lane holds the values 2q, 2q + 1, 2q + 8 and 2q + 9, where q is its quarter.
INLINE void decode_slice(const Span* span, int slice, uint pairs[SLICE_RUNS][4]) {
  const uint quarter = get_local_id(0) % 4;
  PairLine line;
  UNROLL
  for (int i = 0; i < 2 * SLICE_RUNS; ++i) {
    const int lower = i / SLICE_RUNS, run = i % SLICE_RUNS, k = slice * TILE_K + 16 * run;
    if (run % RUNS_A_SCALE == 0) {
      line = span->lines[run][lower];
      line.scale = from_quarter(line.scale, slice);
      if (HAS_MINIMUM) line.offset = from_quarter(line.offset, slice);
    }
    UNROLL
    for (int later = 0; later < 2; ++later) {
      const uint codes =
          codes_of(block_in(span, lower, k), k % BLOCK_VALUES / 16, 2 * later + quarter / 2);
      pairs[run][2 * later + lower] = decode_pair(codes, quarter % 2, line);
    }
  }
  // They must be whole before wgmma's fence.
  UNROLL
  for (int i = 0; i < 4 * SLICE_RUNS; ++i) ASM("" : "+r"(pairs[i / 4][i % 4]));
}

// Returns whether K goes on.
INLINE bool add_slice(Ring* ring, const Span* span, int slice, Progress* progress, int depth,
                      float* sums) {
  uint pairs[SLICE_RUNS][4];
  decode_slice(span, slice, pairs);
  const Address activations = await_stage(*ring);
  BEGIN_PRODUCTS;
  UNROLL
  for (int run = 0; run < SLICE_RUNS; ++run) {
    const uint* a = pairs[run];
    ASM(SM90A "wgmma.mma_async.sync.aligned.m64n" TEXT(TILE_M) WGMMA_TYPES
        " {" SUM_REGISTERS "}, " OTHER_REGISTERS ", 1, 1, 1, 0;" : SUM_OPERANDS(sums) : "r"(a[0]),
        "r"(a[1]), "r"(a[2]), "r"(a[3]), "l"(describe(activations, true, run)));
  }
  END_PRODUCTS;
  return next_stage(ring, progress) < depth;
}

INLINE void multiply_tile(Ring* ring, Tile tile, int column, local uint4* spans, float* sums) {
  UNROLL_BY(1)
  for (int i = 0; i < SPANS - 1; ++i)
    start_span(tile.b, column, i * SPAN, tile.depth, spans + i * SPAN_CHUNKS);
  clear(sums);

  Progress progress = {0, 0};
  uint turn = SPANS - 1;
  Span span;
  // The slices are written out. As turns of a loop they would share the registers of their pairs,
  // and decode into those that wgmma is still reading.
#define ADD_SLICE(nth) add_slice(ring, &span, nth, &progress, tile.depth, sums)
  UNROLL_BY(1)
  do {
    MEET_THE_WARP;
    start_span(tile.b, column, progress.done + (SPANS - 1) * SPAN, tile.depth,
               spans + turn * SPAN_CHUNKS);
    turn = turn == SPANS - 1 ? 0 : turn + 1;
    ASM("cp.async.wait_group %0;" ::"n"(SPANS - 1) : "memory");
    MEET_THE_WARP;
    open_span(&span, spans + turn * SPAN_CHUNKS, tile.b, column, progress.done);
  } while (ADD_SLICE(0) && ADD_SLICE(1) && ADD_SLICE(2) && ADD_SLICE(3));
  await_sums(*ring, progress, sums);
}

INLINE float from_next_line(float value) {
  ASM("shfl.sync.bfly.b32 %0, %0, 4, 31, -1;" : "+f"(value));
  return value;
}

// Of each 8 rows, a lane holds two columns of two rows. It trades one row with the lane that holds
// the other half of its quads.
INLINE void store_columns(Output c, int row, int column, const float* sums, bool plain) {
  const uint lane = get_local_id(0) % 32;
  const bool odd = lane / 4 % 2;
  UNROLL
  for (int i = 0; i < SUMS; i += 4) {
    if (!plain && row + 2 * i >= c.rows) return;
    float2 traded = odd ? (float2)(sums[i], sums[i + 2]) : (float2)(sums[i + 1], sums[i + 3]);
    traded = (float2)(from_next_line(traded.x), from_next_line(traded.y));
    const float4 quad =
        odd ? (float4)(traded, sums[i + 1], sums[i + 3]) : (float4)(sums[i], sums[i + 2], traded);
    store_quad(c, row + 2 * i + lane % 4 * 2 + odd, column + lane / 8 * 4, quad, plain);
  }
}

#define DECLARE_OWN_MEMORY local uint4 own[CONSUMERS / 32 * SPANS * SPAN_CHUNKS]

INLINE void consume(Product product, Ring ring, Meeting meeting, uint warp, local uint4* own) {
  const int pieces = tile_count(product, TILE_M, TILE_N) * part_count(product);
  for (uint index = get_group_id(0); index < pieces; index += get_num_groups(0)) {
    const Tile tile = part_at(product, index, TILE_M, TILE_N);
    const int column = tile.column + 16 * warp;
    float sums[SUMS];
    multiply_tile(&ring, tile, column, own + warp * SPANS * SPAN_CHUNKS, sums);
    if (!join_parts(meeting, product, index, get_local_id(0), CONSUMERS, sums, SUMS / 4)) continue;
    if (ACTIVATION < TANH && is_plain_block(tile.c, tile.row, column, TILE_M, 16)) {
      store_columns(tile.c, tile.row, column, sums, true);
    } else {
      store_columns(tile.c, tile.row, column, sums, false);
    }
  }
}
