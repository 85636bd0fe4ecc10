// q8_0: an f16 scale, and 32 signed bytes. See blocks.cl.

#define ZERO 128

// A byte for each of the run's `nth` four values.
INLINE word codes_of(Block block, int run, int nth) {
  return word_of(block, run, nth) ^ 0x80808080u;
}
INLINE real scale_of(Block block, int run) { return half_in(head_of(block, 0)); }
