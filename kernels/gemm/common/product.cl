// The arguments that every GEMM kernel takes, and each work-group's share of the work.
//
// The host has made C row-major. A and B are treated alike: an operand has `size` rows (m of A, n
// of B), each of k elements, and is "K-major" if a row is contiguous in memory.
//
// Parameters  A_K_MAJOR, B_K_MAJOR
//             A_ALIGNED, B_ALIGNED  quads along the contiguous direction are aligned, and lie
//                                   wholly inside the operand
//             FIXED_LDA, FIXED_LDB  a leading dimension that is compiled in, or 0

typedef struct {
  global const in_t* data;
  int size, ld, stride;
  bool k_major, aligned;
} Operand;

typedef struct {
  Operand a, b;
  Output c;
  int c_stride, k, batch;
  int split_depth;  // K is summed in parts of this depth, each into a matrix of its own
  int band;         // tiles are visited down bands of this many tile rows, to reuse the cache
} Product;

#define PRODUCT_PARAMETERS                                                                      \
  int m, int n, int k, int batch, int split_depth, int band, scalar_t alpha, scalar_t beta,     \
      global const in_t *restrict a_data, long a_offset, int lda, int a_stride,                 \
      global const in_t *restrict b_data, long b_offset, int ldb, int b_stride,                 \
      global out_t *restrict c_data, long c_offset, int ldc, int c_stride,                      \
      global const bias_t *restrict bias, long bias_offset

#define PRODUCT_FROM_PARAMETERS                                                             \
  {{a_data + a_offset, m, FIXED_LDA ? FIXED_LDA : lda, a_stride, A_K_MAJOR, A_ALIGNED},     \
   {b_data + b_offset, n, FIXED_LDB ? FIXED_LDB : ldb, b_stride, B_K_MAJOR, B_ALIGNED},     \
   {c_data + c_offset, m, n, ldc, alpha, beta, bias + bias_offset},                         \
   c_stride, k, batch, split_depth, band}

// One tile of one matrix of C, and the part of K that is summed into it.
typedef struct {
  Operand a, b;  // both start at that part of K
  Output c;
  int row, column, depth;
  int matrix, first_k;
} Tile;

INLINE int index_in(Operand from, int row, int k) {
  return from.k_major ? row * from.ld + k : k * from.ld + row;
}

INLINE Operand part_of(Operand whole, int matrix, int first_k) {
  whole.data += matrix * whole.stride + index_in(whole, 0, first_k);
  return whole;
}

INLINE int tile_count(Product p, int tile_m, int tile_n) {
  const int splits = PARTIAL ? ceil_div(p.k, p.split_depth) : 1;
  return ceil_div(p.c.rows, tile_m) * ceil_div(p.c.columns, tile_n) * p.batch * splits;
}

INLINE Tile tile_at(Product p, uint index, int tile_m, int tile_n) {
  const uint down = ceil_div(p.c.rows, tile_m), across = ceil_div(p.c.columns, tile_n);
  const uint output = index / (down * across), within = index % (down * across);
  const uint band = min((uint)p.band, down);
  const uint band_top = within / (band * across) * band, in_band = within - band_top * across;
  const uint band_height = min(band, down - band_top);

  Tile tile;
  tile.row = (band_top + in_band % band_height) * tile_m;
  tile.column = in_band / band_height * tile_n;
  tile.matrix = PARTIAL ? output % p.batch : output;
  tile.first_k = PARTIAL ? output / p.batch * p.split_depth : 0;
  tile.depth = min(p.split_depth, p.k - tile.first_k);
  tile.a = part_of(p.a, tile.matrix, tile.first_k);
  tile.b = part_of(p.b, tile.matrix, tile.first_k);
  tile.c = p.c;
  tile.c.data += output * p.c_stride;
  return tile;
}

// Rows past an operand's edge are read as its last ones; their sums are never stored.
INLINE int nearest_row(Operand from, int row) { return min((uint)row, (uint)from.size - 1); }

// Rows `row` to `row` + 3, at one k. `row` is a multiple of 4.
INLINE in4 load_across_rows(Operand from, int row, int k) {
  if (!from.k_major && from.aligned) {
    const int first = min((uint)row, ((uint)from.size - 1) & ~3u);
    return *(global const in4*)(from.data + index_in(from, first, k));
  }
  return (in4)(from.data[index_in(from, nearest_row(from, row), k)],
               from.data[index_in(from, nearest_row(from, row + 1), k)],
               from.data[index_in(from, nearest_row(from, row + 2), k)],
               from.data[index_in(from, nearest_row(from, row + 3), k)]);
}

// One row, from k to k + 3. `k` is a multiple of 4.
INLINE in4 load_along_k(Operand from, int row, int k) {
  global const in_t* first = from.data + index_in(from, nearest_row(from, row), k);
  if (from.k_major) return from.aligned ? *(global const in4*)first : vload4(0, first);
  return (in4)(first[0], first[from.ld], first[2 * from.ld], first[3 * from.ld]);
}

INLINE sum_t load_element(Operand from, int row, int k) {
  return widen(from.data[index_in(from, nearest_row(from, row), k)]);
}
