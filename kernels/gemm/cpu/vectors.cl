// SIMD vectors of WIDTH sums.

#define COLUMNS (VECTORS * WIDTH)
#define LOAD_VECTOR JOIN(vload, WIDTH)
#define STORE_VECTOR JOIN(vstore, WIDTH)

typedef JOIN(SUM, WIDTH) vector;

INLINE vector load_vector(global const in_t* from) {
  const JOIN(IN, WIDTH) stored = LOAD_VECTOR(0, from);
  return WIDEN(WIDTH, stored);
}

// Parting even elements from odd ones, log2(WIDTH) times over, transposes a square.
INLINE void transpose(vector square[WIDTH]) {
  UNROLL
  for (int round = 1; round < WIDTH; round *= 2) {
    vector parted[WIDTH];
    UNROLL
    for (int i = 0; i < WIDTH / 2; ++i) {
      parted[i] = (vector)(square[2 * i].even, square[2 * i + 1].even);
      parted[i + WIDTH / 2] = (vector)(square[2 * i].odd, square[2 * i + 1].odd);
    }
    UNROLL
    for (int i = 0; i < WIDTH; ++i) square[i] = parted[i];
  }
}
