// SIMD vectors of WIDTH sums.

#define COLUMNS (VECTORS * WIDTH)
#define LOAD_VECTOR JOIN(vload, WIDTH)
#define STORE_VECTOR JOIN(vstore, WIDTH)

typedef JOIN(SUM, WIDTH) vector;

INLINE vector load_vector(global const in_t* from) {
  const JOIN(IN, WIDTH) stored = LOAD_VECTOR(0, from);
  return WIDEN(WIDTH, stored);
}

// Deals the elements of `count` vectors out to so many hands, as cards are dealt, and lays the
// hands end to end. Each round parts even elements from odd ones. Both numbers are powers of two.
INLINE void deal(vector* cards, int count, int hands) {
  UNROLL
  for (int round = 1; round < hands; round *= 2) {
    vector parted[16];
    UNROLL
    for (int i = 0; i < count / 2; ++i) {
      parted[i] = (vector)(cards[2 * i].even, cards[2 * i + 1].even);
      parted[i + count / 2] = (vector)(cards[2 * i].odd, cards[2 * i + 1].odd);
    }
    UNROLL
    for (int i = 0; i < count; ++i) cards[i] = parted[i];
  }
}

INLINE void transpose(vector square[WIDTH]) { deal(square, WIDTH, WIDTH); }
