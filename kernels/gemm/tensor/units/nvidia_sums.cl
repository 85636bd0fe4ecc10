// Writes sums that tensor cores left in a warp's registers.
//
// Layout  of a fragment of 16 by 8 sums, lane l holds columns 2(l % 4) and 2(l % 4) + 1, first of
//         row l / 4 and then of row l / 4 + 8

INLINE int first_row_of_lane(void) { return get_local_id(0) % 32 / 4; }

INLINE uint swap_word(uint word) {
  ASM("shfl.sync.bfly.b32 %0, %0, 1, 31, -1;" : "+r"(word));
  return word;
}

// Trades a value with the neighbouring lane.
INLINE sum_t swap(sum_t value) {
#if INPUT == F64
  const uint2 words = as_uint2(value);
  return as_double((uint2)(swap_word(words.x), swap_word(words.y)));
#else
  return JOIN(as_, SUM)(swap_word(as_uint(value)));
#endif
}

// `sums` holds `count` blocks side by side, of two fragments each. Even lanes collect quads of the
// first and odd lanes of the second, so that a warp's stores fill whole sectors of memory.
INLINE void store_strip(Output c, int row, int first_column, const sum_t* sums, int count,
                        bool plain) {
  const uint lane = get_local_id(0) % 32;
  const bool odd = lane % 2;
  row += lane / 4;
  const int column = first_column + lane % 2 * 8 + lane / 2 % 2 * 4;
  UNROLL
  for (int pair = 0; pair < count; ++pair) {
    if (!plain && first_column + pair * 16 >= c.columns) return;
    UNROLL
    for (int lower = 0; lower < 2; ++lower) {
      const sum_t* first = sums + pair * 8 + lower * 2;
      const sum_t x0 = first[0], y0 = first[1], x1 = first[4], y1 = first[5];
      const sum_t x = swap(odd ? x0 : x1), y = swap(odd ? y0 : y1);
      const sum4 quad = odd ? (sum4)(x, y, x1, y1) : (sum4)(x0, y0, x, y);
      store_quad(c, row + lower * 8, column + pair * 16, quad, plain);
    }
  }
}

// `strips` rows of blocks, one below another.
INLINE void store_blocks(Output c, int row, int column, const sum_t* sums, int strips,
                         int strip_distance, int count) {
  const int rows = (strips - 1) * strip_distance + 16;
  if (ACTIVATION < TANH && is_plain_block(c, row, column, rows, count * 16)) {
    UNROLL
    for (int i = 0; i < strips; ++i) {
      store_strip(c, row + i * strip_distance, column, sums + i * count * 8, count, true);
    }
  } else if (row < c.rows) {
    UNROLL
    for (int i = 0; i < strips; ++i) {
      store_strip(c, row + i * strip_distance, column, sums + i * count * 8, count, false);
    }
  }
}
