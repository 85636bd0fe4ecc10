// The arguments that every GEMM kernel takes, and each work-group's share of the work.
//
// The host has made C row-major. A and B are treated alike: an operand has `size` rows (m of A, n
// of B), each of k elements, and is "K-major" if a row is contiguous in memory.
//
// Parameters  A_K_MAJOR, B_K_MAJOR
//             A_ALIGNED, B_ALIGNED  quads along the contiguous direction are aligned, and lie
//                                   wholly inside the operand
//             HALF_SUMS             running sums may be kept in f16

#if HALF_SUMS
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#endif

typedef struct {
  int k, batch;
  int split_depth;  // K is summed in parts of this depth, each into a matrix of its own
  int band;         // tiles are visited down bands of this many tile rows, to reuse the cache
  Operand a, b;
  Output c;
} Product;

#if A_CODED
typedef ushort a_t;
#else
typedef in_t a_t;
#endif
#if B_CODED
typedef ushort b_t;
#else
typedef in_t b_t;
#endif
#if A_IN_IMAGE
#define A_PARAMETERS read_only image2d_t a_image
#else
#define A_PARAMETERS global const a_t* restrict a_data, long a_offset
#endif
#if B_IN_IMAGE
#define B_PARAMETERS read_only image2d_t b_image
#else
#define B_PARAMETERS global const b_t* restrict b_data, long b_offset
#endif
#if SCALE
#define SCALE_PARAMETERS global const float *restrict scale, long scale_offset,
#define SCALE_FROM_PARAMETERS , scale + scale_offset
#else
#define SCALE_PARAMETERS
#define SCALE_FROM_PARAMETERS
#endif

#define PRODUCT_PARAMETERS                                                                    \
  int m, int n, int k, int batch, int split_depth, int band, SCALAR_PARAMETERS, A_PARAMETERS, \
      B_PARAMETERS, global out_t *restrict c_data, long c_offset,                             \
      global const bias_t *restrict bias, long bias_offset, SCALE_PARAMETERS GEOMETRY_PARAMETERS

#define PRODUCT_FROM_PARAMETERS {k, batch, split_depth, band, OPERAND_A, OPERAND_B, OUTPUT_C}

// One tile of one matrix of C, and the part of K that is summed into it.
typedef struct {
  int row, column, depth;
  int matrix, first_k, filling;
  Operand a, b;  // both start at that part of K
  Output c;
} Tile;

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
  tile.c = matrix_of(p.c, output);
  return tile;
}

// Rows past an operand's edge are read as its last ones; their sums are never stored.
INLINE int nearest_row(Operand from, int row) { return min((uint)row, (uint)from.size - 1); }

#ifndef DECODE_IF_CODED
#define DECODE_IF_CODED(type, from, row, k)
#endif

// One element, or a whole aligned vector that starts with it.
#define DEFINE_LOAD(type)                                                                    \
  INLINE type load_##type(Operand from, int row, int k) {                                    \
    DECODE_IF_CODED(type, from, row, k);                                                     \
    const int index = index_in(from, row, k);                                                \
    return is_stored(from, row, k) ? READ(type, ADDRESS(const type, from, index)) : (type)0; \
  }
DEFINE_LOAD(in_t)
DEFINE_LOAD(in2)
DEFINE_LOAD(in4)

INLINE in_t load_stored(Operand from, int row, int k) {
  return load_in_t(from, nearest_row(from, row), k);
}
INLINE sum_t load_element(Operand from, int row, int k) { return widen(load_stored(from, row, k)); }

// Rows `row` to `row` + 3, at one k. `row` is a multiple of 4.
INLINE in4 load_across_rows(Operand from, int row, int k) {
  if (!from.k_major && from.aligned) {
    const int first = min((uint)row, ((uint)from.size - 1) & ~3u);
    return load_in4(from, first, k);
  }
  return (in4)(load_stored(from, row, k), load_stored(from, row + 1, k),
               load_stored(from, row + 2, k), load_stored(from, row + 3, k));
}

// One row, from k to k + 3. `k` is a multiple of 4.
INLINE in4 load_along_k(Operand from, int row, int k) {
  if (from.k_major && from.aligned) return load_in4(from, nearest_row(from, row), k);
  return (in4)(load_stored(from, row, k), load_stored(from, row, k + 1),
               load_stored(from, row, k + 2), load_stored(from, row, k + 3));
}
