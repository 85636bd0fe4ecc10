// SIMD vectors of WIDTH sums.

#define COLUMNS (VECTORS * WIDTH)
#define LOAD_VECTOR JOIN(vload, WIDTH)
#define STORE_VECTOR JOIN(vstore, WIDTH)
#define AS_UNSIGNED JOIN(as_uint, WIDTH)

typedef JOIN(SUM, WIDTH) vector;
typedef JOIN(int, WIDTH) lanes;

INLINE vector load_vector(global const in_t* from) {
  const JOIN(IN, WIDTH) stored = LOAD_VECTOR(0, from);
  return WIDEN(WIDTH, stored);
}

#if B_CODED
#define B_START(b) (b).codes
#define load_vector_of_b(from) widen_weights(LOAD_VECTOR(0, from))
#ifdef WIDEN_WEIGHTS
INLINE vector widen_weights(JOIN(ushort, WIDTH) stored) { return WIDEN_WEIGHTS(WIDTH, stored); }
#endif
#else
#define B_START START_OF
#define load_vector_of_b load_vector
#endif

// Elements past the `count`th are zero, and are not read.
INLINE vector load_short_vector(global const in_t* from, int count) {
  if (count >= WIDTH) return load_vector(from);
  sum_t elements[WIDTH];
  for (int i = 0; i < WIDTH; ++i) elements[i] = i < count ? widen(from[i]) : 0;
  return LOAD_VECTOR(0, elements);
}

INLINE vector load_every_second(global const in_t* from) {
  return (vector)(load_vector(from).even, load_vector(from + WIDTH).even);
}

// The spacing is 1, 2 or 4. It reads as far as the element after the last would lie.
INLINE vector load_spaced(global const in_t* from, int spacing) {
  if (spacing == 1) return load_vector(from);
  if (spacing == 2) return load_every_second(from);
  return (vector)(load_every_second(from).even, load_every_second(from + 2 * WIDTH).even);
}

INLINE lanes lane_numbers(void) {
  int numbers[WIDTH];
  UNROLL
  for (int i = 0; i < WIDTH; ++i) numbers[i] = i;
  return LOAD_VECTOR(0, numbers);
}

// The other lanes become zero.
INLINE vector lanes_within(vector all, int first, int end) {
  const vector lane = JOIN(convert_, JOIN(SUM, WIDTH))(lane_numbers());
  return (lane >= (sum_t)first) & (lane < (sum_t)end) ? all : 0;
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
