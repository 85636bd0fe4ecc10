// q6_k: the low four bits of 256 values, their high two bits, a signed byte that scales each run,
// and an f16 factor. Each half of the block is four quarters, which share their bytes. See
// blocks.cl.

#define ZERO 32
#define RUNS_A_SCALE 1

INLINE word codes_of(Block block, int run, int nth) {
  const int later = run >> 3, quarter = run >> 1 & 3;
  const word low = word_of(block, 4 * later + (run & 3), nth) >> 2 * (quarter & 2);
  const word high = word_of(block, 8 + 2 * later + (run & 1), nth) >> 2 * quarter;
  return (low & 0x0f0f0f0fu) | (high << 4 & 0x30303030u);
}

INLINE real scale_of(Block block, int run) {
  const word biased = (word_of(block, 12, run >> 2) >> 8 * (run & 3) & 255u) ^ 128u;
  return half_in(head_of(block, 0)) * (number_in(biased) - 128.0f);
}
