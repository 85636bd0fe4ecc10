// q4_k: two f16 factors, a scale and a minimum of 6 bits for each 32 values, and nibbles. The low
// ones of 32 bytes come before the high ones. See blocks.cl.

#define ZERO 0
#define HAS_MINIMUM 1

INLINE word codes_of(Block block, int run, int nth) {
  return word_of(block, 1 + (run >> 2) * 2 + (run & 1), nth) >> 2 * (run & 2) & 0x0f0f0f0fu;
}

// The first four scales (0) and minimums (1) have a byte each. The others have a nibble of the last
// word, and the top bits of those bytes.
INLINE real six_bits(Block block, int run, int which) {
  const word early = word_of(block, 0, 1 + which);
  const word late = (word_of(block, 0, 3) >> 4 * which & 0x0f0f0f0fu) | (early >> 2 & 0x30303030u);
  return number_in((run < 8 ? early : late) >> 4 * (run & 6) & 63u);
}

INLINE real scale_of(Block block, int run) {
  return half_in(word_of(block, 0, 0)) * six_bits(block, run, 0);
}
INLINE real minimum_of(Block block, int run) {
  return half_in(word_of(block, 0, 0) >> 16) * six_bits(block, run, 1);
}
