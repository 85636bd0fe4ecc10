// The steps of tiled.cl where each is a word of two or four elements along K, which one instruction
// multiplies. See elements.cl for what the functions do. Factors are those words, kept as the bits
// of a sum_t. With DOT_HALVES so are the sums, which are two halves: of even k, and of odd k.

#if INPUT == I8
#define STEP_K 4
#define FETCH_STEPS 1
#else
#define STEP_K 2
#define FETCH_STEPS (FETCH_K == 4 ? 2 : 1)
#endif

// A word for each of four rows if the operand has whole ones, or else four rows for each k.
typedef uint4 fetched4;

INLINE bool has_words(Operand from) { return from.k_major && from.aligned; }

INLINE uint2 load_words(Operand from, int row, int k, int width) {
#if STEP_K == 4
  return as_uint(load_in4(from, row, k));
#else
  return width == 2 ? as_uint2(load_in4(from, row, k)) : (uint2)as_uint(load_in2(from, row, k));
#endif
}

INLINE void fetch_piece(Operand from IMAGE_PARAMETER, int row, int k, int depth, int width,
                        fetched4* quads) {
  if (has_words(from)) {
    uint2 rows[4];
    UNROLL
    for (int i = 0; i < 4; ++i) rows[i] = load_words(from, nearest_row(from, row + i), k, width);
    quads[0] = (uint4)(rows[0].x, rows[1].x, rows[2].x, rows[3].x);
    if (width == 2) quads[1] = (uint4)(rows[0].y, rows[1].y, rows[2].y, rows[3].y);
    return;
  }
  in4 across[STEP_K];
  UNROLL
  for (int x = 0; x < STEP_K; ++x) {
    across[x] = 0;
    if (depth >= TILE_K * STEP_K || k + x < depth)
      across[x] = read_across_rows(WITH_IMAGE(from, image), row, k + x);
  }
#if STEP_K == 4
  quads[0] =
      (uint4)(as_uint(across[0]), as_uint(across[1]), as_uint(across[2]), as_uint(across[3]));
#else
  quads[0] = (uint4)(as_uint2(across[0]), as_uint2(across[1]));
#endif
}

// It comes only now, so that nothing waits for the loads while the last slice is multiplied.
INLINE uint4 turned(uint4 quad) {
#if STEP_K == 4
  const uint4 even = quad & 0x00ff00ff, odd = quad & 0xff00ff00;
  quad =
      (uint4)(even.x | even.y << 8, odd.x >> 8 | odd.y, even.z | even.w << 8, odd.z >> 8 | odd.w);
#endif
  quad = (uint4)((quad.xy & 0xffff) | quad.zw << 16, quad.xy >> 16 | (quad.zw & 0xffff0000));
  return STEP_K == 4 ? quad : quad.xzyw;
}

INLINE sum4 as_factors(Operand from, fetched4 quad) {
  return JOIN(as_, JOIN(SUM, 4))(has_words(from) ? quad : turned(quad));
}

INLINE sum_t add_word(sum_t a, sum_t b, sum_t sum) {
#if DOT == DOT_HALVES
  return as_float(MULTIPLY_ADD(as_half2(a), as_half2(b), as_half2(sum)));
#elif STEP_K == 2
  return add_pair(as_ushort2(a), as_ushort2(b), sum);
#else
  return add_dot(as_char4(a), as_char4(b), sum);
#endif
}

INLINE sum4 add_step(sum_t a, sum4 b, sum4 sums) {
  return (sum4)(add_word(a, b.x, sums.x), add_word(a, b.y, sums.y), add_word(a, b.z, sums.z),
                add_word(a, b.w, sums.w));
}

INLINE sum4 totals_of(sum4 sums) {
#if DOT == DOT_HALVES
  const float4 low = convert_float4(as_half4(sums.lo)), high = convert_float4(as_half4(sums.hi));
  return (float4)(low.even + low.odd, high.even + high.odd);
#else
  return sums;
#endif
}
