// GEMM on NVIDIA's tensor cores, from sm_80 on. Asynchronous copies keep several slices of A and B
// on their way into local memory, and each warp multiplies its part of the tile with mma.sync.
//
// Layout      a slice lies as its operand does, in padded lines. The host has made every line start
//             at a multiple of 16 bytes, and has made operands of 1 or 4 bytes K-major
// Parameters  WARPS_M, WARPS_N  warps down and across the tile    WARP_M, WARP_N  a warp's part
//             SLICE_BYTES       the depth of a slice              STAGES          slices in flight

#define TILE_M (WARPS_M * WARP_M)
#define TILE_N (WARPS_N * WARP_N)
#define GROUP_SIZE (WARPS_M * WARPS_N * 32)
#define BYTES ((int)sizeof(in_t))
#define TILE_K (SLICE_BYTES / BYTES)
#define MMA_K (32 / BYTES)

// The padding spreads the lines that a warp reads together over all banks.
#define PITCH(k_major, rows) (((k_major) ? SLICE_BYTES : (rows) * BYTES) + (BYTES == 8 ? 32 : 16))
#define SLICE(k_major, rows) (((k_major) ? (rows) : TILE_K) * PITCH(k_major, rows))
#define A_SLICE SLICE(A_K_MAJOR, TILE_M)
#define STAGE (A_SLICE + SLICE(B_K_MAJOR, TILE_N))

// Starts to copy one slice, in chunks of 16 bytes. What lies past an edge is filled with zeros.
INLINE void copy_chunks(Operand from, int first_row, int rows, int depth, uint slice, bool whole) {
  const int lines = from.k_major ? rows : TILE_K;
  const int chunks_across = (from.k_major ? TILE_K : rows) * BYTES / 16;
  const int valid_lines = from.k_major ? from.size - first_row : depth;
  const int valid_bytes = min(from.k_major ? depth : from.size - first_row, 1024) * BYTES;
  UNROLL
  for (int pass = 0; pass * GROUP_SIZE < lines * chunks_across; ++pass) {
    const uint chunk = pass * GROUP_SIZE + (uint)get_local_id(0) % GROUP_SIZE;
    const int line = chunk / chunks_across, byte = chunk % chunks_across * 16;
    if ((pass + 1) * GROUP_SIZE > lines * chunks_across && line >= lines) break;
    const int row = first_row + (from.k_major ? line : byte / BYTES),
              k = from.k_major ? byte / BYTES : line;
    const int inside = whole ? 16 : line < valid_lines ? clamp(valid_bytes - byte, 0, 16) : 0;
    const int size = is_stored(from, row, k) ? inside : 0;
    ASM("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(
            slice + line * PITCH(from.k_major, rows) + byte),
        "l"(from.data + (size > 0 ? index_in(from, row, k) : 0)), "r"(size) : "memory");
  }
}

INLINE void start_copy(Operand from, int first_row, int rows, int depth, uint slice) {
  if (depth >= TILE_K && rows <= from.size - first_row) {
    copy_chunks(from, first_row, rows, depth, slice, true);
  } else {
    copy_chunks(from, first_row, rows, depth, slice, false);
  }
}

INLINE void start_stage(Tile tile, int step, int steps, uint stage) {
  if (step < steps) {
    const int done = step * TILE_K, depth = tile.depth - done;
    start_copy(part_of(tile.a, 0, done), tile.row, TILE_M, depth, stage);
    start_copy(part_of(tile.b, 0, done), tile.column, TILE_N, depth, stage + A_SLICE);
  }
  ASM("cp.async.commit_group;" :: : "memory");
}

// A lane's share of 16 rows by MMA_K steps: [upper or lower 8 rows][first or second half of K].
#if INPUT == F64
typedef struct {
  double words[2][1];
} Fragment;

INLINE Fragment load_fragment(uint slice, bool k_major, int pitch, int row, int k) {
  const uint lane = get_local_id(0) % 32;
  Fragment fragment;
  UNROLL
  for (int lower = 0; lower < 2; ++lower) {
    const int y = row + lower * 8 + lane / 4, x = k + lane % 4;
    ASM("ld.shared.f64 %0, [%1];" : "=d"(fragment.words[lower][0]) : "r"(
        slice + (k_major ? y * pitch + x * 8 : x * pitch + y * 8)));
  }
  return fragment;
}

INLINE void multiply(Fragment a, const double* b, sum_t* c) {
#if PTX_LEVEL >= 90
  ASM("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5}, {%6}, "
      "{%0,%1,%2,%3};" : "+d"(c[0]),
      "+d"(c[1]), "+d"(c[2]), "+d"(c[3]) : "d"(a.words[0][0]), "d"(a.words[1][0]), "d"(b[0]));
#else
  UNROLL
  for (int lower = 0; lower < 2; ++lower) {
    ASM("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};" : "+d"(
            c[lower * 2]),
        "+d"(c[lower * 2 + 1]) : "d"(a.words[lower][0]), "d"(b[0]));
  }
#endif
}
#else
typedef struct {
  uint words[2][2];
} Fragment;

#define LOAD_MATRICES(variant, f, address)                      \
  ASM("ldmatrix.sync.aligned.m8n8.x4" variant                   \
      ".shared.b16 {%0,%1,%2,%3}, [%4];" : "=r"(f.words[0][0]), \
      "=r"(f.words[1][0]), "=r"(f.words[0][1]), "=r"(f.words[1][1]) : "r"(address))

INLINE Fragment load_fragment(uint slice, bool k_major, int pitch, int row, int k) {
  const uint lane = get_local_id(0) % 32;
  Fragment fragment;
  if (k_major) {
    LOAD_MATRICES("", fragment, slice + (row + lane % 16) * pitch + k * BYTES + lane / 16 * 16);
  } else {
    LOAD_MATRICES(".trans", fragment,
                  slice + (k + lane / 16 * 8 + lane % 8) * pitch + row * 2 + lane / 8 % 2 * 16);
  }
  return fragment;
}

#if INPUT == F16
#define MMA_SHAPE "m16n8k16.row.col.f32.f16.f16.f32"
#elif INPUT == BF16
#define MMA_SHAPE "m16n8k16.row.col.f32.bf16.bf16.f32"
#elif INPUT == TF32
#define MMA_SHAPE "m16n8k8.row.col.f32.tf32.tf32.f32"
#else
#define MMA_SHAPE "m16n8k32.row.col.s32.s8.s8.s32"
#endif

INLINE void multiply(Fragment a, const uint* b, sum_t* c) {
  ASM("mma.sync.aligned." MMA_SHAPE
      " {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};" : SUM_OPERAND(c[0]),
      SUM_OPERAND(c[1]), SUM_OPERAND(c[2]), SUM_OPERAND(c[3]) : "r"(a.words[0][0]),
      "r"(a.words[1][0]), "r"(a.words[0][1]), "r"(a.words[1][1]), "r"(b[0]), "r"(b[1]));
}
#endif

INLINE void multiply_stage(uint stage, int row, int column, sum_t* sums) {
  UNROLL
  for (int k = 0; k < TILE_K; k += MMA_K) {
    Fragment a[WARP_M / 16], b[WARP_N / 16];
    UNROLL
    for (int i = 0; i < WARP_M / 16; ++i) {
      a[i] = load_fragment(stage, A_K_MAJOR, PITCH(A_K_MAJOR, TILE_M), row + i * 16, k);
    }
    UNROLL
    for (int j = 0; j < WARP_N / 16; ++j) {
      b[j] =
          load_fragment(stage + A_SLICE, B_K_MAJOR, PITCH(B_K_MAJOR, TILE_N), column + j * 16, k);
    }
    UNROLL
    for (int i = 0; i < WARP_M / 16; ++i) {
      UNROLL
      for (int j = 0; j < WARP_N / 8; ++j) {
        multiply(a[i], b[j / 2].words[j % 2], sums + (i * WARP_N / 8 + j) * 4);
      }
    }
  }
}

kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void mma(PRODUCT_PARAMETERS) {
  local uint4 memory[STAGES * STAGE / 16];
  const uint stages = shared_address(memory);
  const Product product = PRODUCT_FROM_PARAMETERS;
  const Tile tile = tile_at(product, get_group_id(0), TILE_M, TILE_N);
  const uint warp = warp_index();
  const int row = warp / WARPS_N * WARP_M, column = warp % WARPS_N * WARP_N;
  const int steps = ceil_div(tile.depth, TILE_K);

  UNROLL
  for (int step = 0; step < STAGES - 1; ++step)
    start_stage(tile, step, steps, stages + step * STAGE);
  sum_t sums[WARP_M * WARP_N / 32];
  UNROLL
  for (int i = 0; i < WARP_M * WARP_N / 32; ++i) sums[i] = 0;

  uint current = 0, vacant = STAGES - 1;
  for (int step = 0; step < steps; ++step) {
    ASM("cp.async.wait_group %0;" ::"n"(STAGES - 2) : "memory");
    barrier(CLK_LOCAL_MEM_FENCE);
    start_stage(tile, step + STAGES - 1, steps, stages + vacant * STAGE);
    multiply_stage(stages + current * STAGE, row, column, sums);
    vacant = current;
    current = current + 1 == STAGES ? 0 : current + 1;
  }
  store_warp_block(tile.c, tile.row + row, tile.column + column, sums, WARP_M / 16, 16, WARP_N / 8);
}
