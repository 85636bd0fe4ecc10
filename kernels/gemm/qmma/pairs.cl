// Decodes weights two at a time, into the pairs of 16-bit values that a matrix unit takes.

// A byte below this exponent is BASE plus that byte.
#if INPUT == F16
#define EXPONENT 0x64
#define BASE 1024
#define ONES 0x3c003c00u
#define BITS_OF_BASE_PLUS(byte) (0x6400u + (byte))
#else
#define EXPONENT 0x43
#define BASE 128
#define ONES 0x3f803f80u
#define BITS_OF_BASE_PLUS(byte) (0x4300u + (byte))
#endif

// A run's scale and its negated minimum, each twice in a word. Codes that are too wide for the
// type go through f32, and then so do these.
typedef struct {
  uint scale, offset;
} PairLine;
#define THROUGH_F32 (2 * ZERO > BASE)

INLINE PairLine in_pairs(Block block, int run) {
  const float scale = scale_of(block, run), offset = -minimum_of(block, run);
  if (THROUGH_F32) return (PairLine){as_uint(scale), as_uint(offset)};
  return (PairLine){pair_of(scale, scale), pair_of(offset, offset)};
}

// The first two weights of a word of codes, or its `later` two.
INLINE uint decode_pair(uint codes, int later, PairLine line) {
#if THROUGH_F32
  const Line wide = {as_float(line.scale), as_float(line.offset) - ZERO * as_float(line.scale)};
  return pair_of(weight_in(codes, 2 * later, wide), weight_in(codes, 2 * later + 1, wide));
#else
  const uint less_base = (0x8000u | BITS_OF_BASE_PLUS(ZERO)) * 0x10001u;
  const uint numbers = multiply_add_pairs(bytes_under(EXPONENT, codes, later), ONES, less_base);
  return multiply_add_pairs(numbers, line.scale, line.offset);
#endif
}
