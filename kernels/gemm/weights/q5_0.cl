// q5_0: as q4_0, with each value's fifth bit between the scale and the nibbles. See blocks.cl.

#define ZERO 16

INLINE word codes_of(Block block, int run, int nth) {
  // The product moves each of four bits into a byte of its own.
  const word fifth = (head_of(block, 1 + run) >> 4 * nth & 15u) * 0x02040810u & 0x10101010u;
  return (word_of(block, 0, nth) >> 4 * run & 0x0f0f0f0fu) | fifth;
}

INLINE real scale_of(Block block, int run) { return half_in(head_of(block, 0)); }
