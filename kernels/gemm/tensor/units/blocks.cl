// Makes the pipeline's blocks of 16 by 16 from one instruction, which multiplies FIRST_LINES lines
// of its first factor by SECOND_LINES lines of its second, over DEPTH of K.
//
// Such an instruction leaves a lane with sums of one line of its second factor. So that factor is
// taken from A and the first from B: a lane then holds neighbours in a row of C, and writes whole
// quads with no help from other lanes.
//
// Layout  lane l has row l % SECOND_LINES of an instruction's sums, and the (l / SECOND_LINES)th
//         run of its columns. The unit's file reads the factors so that this holds

#define BLOCK_SUMS (256 / LANES)
#define RUN (FIRST_LINES * SECOND_LINES / LANES)
#define PIECES_DOWN (16 / SECOND_LINES)
#define PIECES_ACROSS (16 / FIRST_LINES)
#define PIECES_DEEP (32 / BYTES / DEPTH)

INLINE uint warp_index(void) { return WARP; }
INLINE int first_row_of_lane(void) { return LANE % SECOND_LINES; }

typedef struct {
  uint words[PIECES_DEEP][PIECES_DOWN][SECOND_WORDS];
} RowFragment;

typedef struct {
  uint words[PIECES_DEEP][PIECES_ACROSS][FIRST_WORDS];
} ColumnFragment;

INLINE RowFragment read_rows(Address start, Slice slice, int row, int k) {
  RowFragment fragment;
  UNROLL
  for (int i = 0; i < PIECES_DEEP * PIECES_DOWN; ++i) {
    const int deep = i / PIECES_DOWN, down = i % PIECES_DOWN;
    read_second(start, slice, row + down * SECOND_LINES, k + deep * DEPTH, LANE,
                fragment.words[deep][down]);
  }
  return fragment;
}

INLINE ColumnFragment read_columns(Address start, Slice slice, int column, int k) {
  ColumnFragment fragment;
  UNROLL
  for (int i = 0; i < PIECES_DEEP * PIECES_ACROSS; ++i) {
    const int deep = i / PIECES_ACROSS, across = i % PIECES_ACROSS;
    read_first(start, slice, column + across * FIRST_LINES, k + deep * DEPTH, LANE,
               fragment.words[deep][across]);
  }
  return fragment;
}

INLINE void multiply(RowFragment a, ColumnFragment b, sum_t* sums) {
  UNROLL
  for (int deep = 0; deep < PIECES_DEEP; ++deep) {
    UNROLL
    for (int i = 0; i < PIECES_DOWN * PIECES_ACROSS; ++i) {
      INSTRUCTION(b.words[deep][i % PIECES_ACROSS], a.words[deep][i / PIECES_ACROSS],
                  sums + i * RUN);
    }
  }
}

INLINE void store_quads(Output c, int row, int column, const sum_t* sums, int strips,
                        int strip_distance, int count, bool plain) {
  row += first_row_of_lane();
  column += LANE / SECOND_LINES * RUN;
  UNROLL
  for (int i = 0; i < strips * count * BLOCK_SUMS / 4; ++i) {
    const int block = 4 * i / BLOCK_SUMS, piece = 4 * i % BLOCK_SUMS / RUN;
    const int down = block / count * strip_distance + piece / PIECES_ACROSS * SECOND_LINES;
    const int across = block % count * 16 + piece % PIECES_ACROSS * FIRST_LINES + 4 * i % RUN;
    store_quad(c, row + down, column + across, vload4(i, sums), plain);
  }
}

// `strips` rows of `count` blocks each.
INLINE void store_blocks(Output c, int row, int column, const sum_t* sums, int strips,
                         int strip_distance, int count) {
  const int rows = (strips - 1) * strip_distance + 16;
  if (ACTIVATION < TANH && is_plain_block(c, row, column, rows, count * 16)) {
    store_quads(c, row, column, sums, strips, strip_distance, count, true);
  } else if (row < c.rows) {
    store_quads(c, row, column, sums, strips, strip_distance, count, false);
  }
}
