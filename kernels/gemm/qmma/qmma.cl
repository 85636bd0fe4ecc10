// Few rows by quantised weights, on a matrix unit. The weights go from memory to registers and are
// decoded there. They take the unit's 16 rows, and the activations its 8 columns.
//
// A sum may take K in any order. So each of the four lanes that share a row owns a whole piece of
// 32 values, and loads its codes and its activations in chunks of 16 bytes.
//
// Parameters  WARPS_N, WARPS_K  warps across the tile, and copies of those that take turns along K
//             STRIPS, BANDS     a warp's part of the tile: strips of 16 columns, bands of 8 rows

#define TILE_M (8 * BANDS)
#define TILE_N (16 * STRIPS * WARPS_N)
#define PITCH (TILE_N + 4)
#define PIECE 32
#define PIECES_A_STEP (4 * WARPS_K)

// A lane whose piece is not `wanted` adds zeros.
INLINE void add_piece(Tile tile, int row, int column, int k, bool wanted, Unit unit,
                      float sums[STRIPS][BANDS][4]) {
  EACH for (int later = 0; later < 2; ++later) {
    const int run = run_at(tile.b, k, PIECE) + later;
    uint activations[BANDS][8];
    EACH for (int i = 0; i < 2 * BANDS; ++i) {
      const int index =
          index_in(tile.a, nearest_row(tile.a, row + i / 2 * 8), k + later * 16 + i % 2 * 8);
      vstore4(wanted ? *ADDRESS(const uint4, tile.a, index) : (uint4)0, i % 2, activations[i / 2]);
    }
    EACH for (int i = 0; i < 4 * STRIPS; ++i) {
      const int strip = i / 4, nth = i % 4;
      uint weights[4];
      EACH for (int x = 0; x < 4; ++x) {
        const Block block =
            block_at(tile.b, nearest_row(tile.b, column + strip * 16 + x % 2 * 8), k);
        weights[x] = decode_pair(codes_of(block, run, nth), x / 2, in_pairs(block, run));
      }
      EACH for (int band = 0; band < BANDS; ++band)
          multiply(unit, weights, activations[band] + 2 * nth, sums[strip][band]);
    }
  }
}

// Adds up the warps' shares in a fixed order.
INLINE void store_totals(Tile tile, local const float* shares) {
  for (uint quad = get_local_id(0); quad < TILE_M * TILE_N / 4; quad += GROUP_SIZE) {
    const int y = quad / (TILE_N / 4), x = quad % (TILE_N / 4) * 4;
    if (y >= tile.c.rows - tile.row) return;
    float4 total = 0;
    UNROLL
    for (int share = 0; share < WARPS_K; ++share)
      total += vload4(0, shares + (share * TILE_M + y) * PITCH + x);
    store_quad(tile.c, tile.row + y, tile.column + x, total, false);
  }
}

kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void qmma(PRODUCT_PARAMETERS) {
  local float shares[WARPS_K * TILE_M * PITCH] __attribute__((aligned(16)));
  DECLARE_UNIT;
  const Product product = PRODUCT_FROM_PARAMETERS;
  const Tile tile = tile_at(product, get_group_id(0), TILE_M, TILE_N);
  const uint item = get_local_id(0), warp = item / 32, line = item % 32 / 4, quarter = item % 4;
  const int share = warp % WARPS_K, x = warp / WARPS_K * 16 * STRIPS + line;
  const int pieces = tile.depth / PIECE, whole = pieces / PIECES_A_STEP * PIECES_A_STEP;
  const int own = 4 * share + quarter;

  float sums[STRIPS][BANDS][4] = {0};
  UNROLL_BY(1)
  for (int done = 0; done < whole; done += PIECES_A_STEP)
    add_piece(tile, tile.row + line, tile.column + x, (done + own) * PIECE, true, unit, sums);
  // A loop, since PoCL miscompiles the plain unit's barriers in a branch.
  UNROLL_BY(1)
  for (int done = whole; done < pieces; done += PIECES_A_STEP) {
    add_piece(tile, tile.row + line, tile.column + x, min(done + own, pieces - 1) * PIECE,
              done + own < pieces, unit, sums);
  }

  UNROLL
  for (int i = 0; i < STRIPS * BANDS * 4; ++i) {
    const int strip = i / 4 / BANDS, band = i / 4 % BANDS;
    const int y = band * 8 + 2 * quarter + i % 2;
    shares[(share * TILE_M + y) * PITCH + x + strip * 16 + i / 2 % 2 * 8] =
        sums[strip][band][i % 4];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  store_totals(tile, shares);
}
