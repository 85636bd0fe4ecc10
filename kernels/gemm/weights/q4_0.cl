// q4_0: an f16 scale, and 16 bytes whose low nibbles are the first run. See blocks.cl.

#define ZERO 8

INLINE word codes_of(Block block, int run, int nth) {
  return word_of(block, 0, nth) >> 4 * run & 0x0f0f0f0fu;
}
INLINE real scale_of(Block block, int run) { return half_in(head_of(block, 0)); }
