// How a slice of an operand lies in local memory, on its way to a matrix unit.
//
// Layout      a slice has `rows` rows by SLICE_BYTES of K, and lies as its operand does. Its
//             contiguous direction is cut into boxes of up to 128 bytes, which follow one another.
//             The pieces of a box's lines are permuted, so that those which a warp reads together
//             are in different banks. With full lines this is the layout that wgmma wants
// Parameters  SLICE_BYTES, TILE_M, TILE_N
//             STRAIGHT  lines that run across K are not permuted. That saves registers for
//             addresses,
//                       on a unit whose lanes read such a line together

#ifndef STRAIGHT
#define STRAIGHT 0
#endif

#define BYTES ((int)sizeof(in_t))
#define TILE_K (SLICE_BYTES / BYTES)
#define BANKS_BYTES 128

// All of it is known at compile time.
typedef struct {
  int rows;
  flag k_major;
} Slice;

// A stage holds a slice of A, and then one of B.
#define A_SLICE ((Slice){TILE_M, A_K_MAJOR})
#define B_SLICE ((Slice){TILE_N, B_K_MAJOR})
#define A_BYTES (TILE_M * SLICE_BYTES)
#define STAGE (A_BYTES + TILE_N * SLICE_BYTES)

INLINE int lines_of(Slice slice) { return slice.k_major ? slice.rows : TILE_K; }
INLINE int line_bytes_of(Slice slice) { return slice.k_major ? SLICE_BYTES : slice.rows * BYTES; }

INLINE int box_bytes_of(Slice slice) {
  const int either = line_bytes_of(slice) | BANKS_BYTES;
  return either & -either;
}

// In bytes from the slice's start.
INLINE uint place_of(Slice slice, uint row, uint k) {
  const uint width = box_bytes_of(slice);
  const uint piece = BYTES == 8 || (BYTES == 4 && !slice.k_major) ? 32 : 16;
  const uint line = slice.k_major ? row : k, byte = (slice.k_major ? k : row) * BYTES;
  const uint twist =
      STRAIGHT && !slice.k_major ? 0 : line / (BANKS_BYTES / width) % (width / piece) * piece;
  return (byte / width * lines_of(slice) + line) * width + (byte % width ^ twist);
}
