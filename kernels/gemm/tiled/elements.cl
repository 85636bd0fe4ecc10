// The steps of tiled.cl where each is one element deep. Local memory holds them widened.

#define STEP_K 1
#define FETCH_STEPS FETCH_K

typedef in4 fetched4;

// Loads four rows along K and turns them into one quad for each k.
INLINE void fetch_wide_piece(Operand from, int row, int k, int width, in4* quads) {
  in4 rows[4];
  UNROLL
  for (int i = 0; i < 4; ++i) {
    const int nearest = nearest_row(from, row + i);
    rows[i] = width == 4 ? load_in4(from, nearest, k) : load_in2(from, nearest, k).xyxy;
  }
  UNROLL_UP_TO(FETCH_K)
  for (int x = 0; x < width; ++x) {
    quads[x] =
        (in4)(ELEMENT(rows[0], x), ELEMENT(rows[1], x), ELEMENT(rows[2], x), ELEMENT(rows[3], x));
  }
}

// Four rows by `width` steps. Only `depth` elements are left along K, and k is one of them.
INLINE void fetch_piece(Operand from IMAGE_PARAMETER, int row, int k, int depth, int width,
                        fetched4* quads) {
  if (width == 1) {
    quads[0] = read_across_rows(WITH_IMAGE(from, image), row, k);
  } else {
    fetch_wide_piece(from, row, k, width, quads);
  }
}

INLINE sum4 as_factors(Operand from, fetched4 quad) { return widen4(quad); }
INLINE sum4 add_step(sum_t a, sum4 b, sum4 sums) { return MULTIPLY_ADD((sum4)a, b, sums); }
INLINE sum4 totals_of(sum4 sums) { return sums; }
