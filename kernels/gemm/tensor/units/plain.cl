// A matrix unit in plain OpenCL C, so that the pipeline can be checked on any device. It is slow:
// each lane reads for itself the rows and columns that its sums need. See pipeline.cl.
//
// Parameters  LANES  in a warp
//             SUM_ROW(lane, i), SUM_COLUMN(lane, i)  where in a block a lane's `i`th sum lies

#define BLOCK_SUMS (256 / LANES)
#define TURN_K (32 / BYTES)
#define LANE ((int)get_local_id(0) % LANES)

#define COPIES_ITSELF 0
#define CLOSE_COPIES
#define AWAIT_COPIES(but_last)

typedef local uchar* Address;
INLINE Address address_of(local void* pointer) { return pointer; }
INLINE void store_chunk(Address to, uint4 chunk) { *(local uint4*)to = chunk; }

INLINE uint warp_index(void) { return get_local_id(0) / LANES; }
INLINE int first_row_of_lane(void) { return SUM_ROW(LANE, 0); }

typedef struct {
  sum_t lines[BLOCK_SUMS][TURN_K];
} Fragment;
typedef Fragment RowFragment;
typedef Fragment ColumnFragment;

static Fragment read_fragment(Address start, Slice slice, int first, int k, bool is_a) {
  Fragment fragment;
  for (int i = 0; i < BLOCK_SUMS; ++i) {
    const int row = first + (is_a ? SUM_ROW(LANE, i) : SUM_COLUMN(LANE, i));
    for (int x = 0; x < TURN_K; ++x)
      fragment.lines[i][x] = widen(*(local const in_t*)(start + place_of(slice, row, k + x)));
  }
  return fragment;
}

#define read_rows(start, slice, row, k) read_fragment(start, slice, row, k, true)
#define read_columns(start, slice, row, k) read_fragment(start, slice, row, k, false)

static void multiply(Fragment a, Fragment b, sum_t* c) {
  for (int i = 0; i < BLOCK_SUMS; ++i) {
    for (int x = 0; x < TURN_K; ++x) c[i] += a.lines[i][x] * b.lines[i][x];
  }
}

// Each sum leaves as the first of a quad, in a C that ends there. The host says that C is
// unaligned.
INLINE void store_blocks(Output c, int row, int column, const sum_t* sums, int strips,
                         int strip_distance, int count) {
  for (int i = 0; i < strips * count * BLOCK_SUMS; ++i) {
    const int block = i / BLOCK_SUMS, nth = i % BLOCK_SUMS;
    const int x = column + block % count * 16 + SUM_COLUMN(LANE, nth);
    Output shorter = c;
    shorter.columns = min(c.columns, x + 1);
    store_quad(shorter, row + block / count * strip_distance + SUM_ROW(LANE, nth), x, (sum4)sums[i],
               false);
  }
}
