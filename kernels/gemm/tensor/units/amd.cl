// AMD's matrix units: WMMA on RDNA and MFMA on CDNA. See blocks.cl.
//
// Layout      lane l holds line l % 16 of either factor. On RDNA 3 it holds all of that line's K;
//             elsewhere each 16 lanes hold a share. The order of K is free, since both factors have
//             the same, so a lane reads its share in one run
// Parameters  RDNA or CDNA  the generation

#define LANE (get_local_id(0) % LANES)
#define WARP __builtin_amdgcn_readfirstlane((uint)get_local_id(0) / LANES)

#define FIRST_LINES 16
#define SECOND_LINES 16
#if INPUT == I8 && CDNA != 3
#define DEPTH 16
#else
#define DEPTH (32 / BYTES)
#endif

#if RDNA == 3
#define SHARES 1
// Its two halves of a warp get the even and the odd lines' sums, which this makes neighbours.
#define FIRST_LINE_OF(lane) (lane % 2 * 8 + lane % 16 / 2)
#else
#define SHARES (LANES / 16)
#define FIRST_LINE_OF(lane) (lane % 16)
#endif
#define FIRST_WORDS (DEPTH * BYTES / 4 / SHARES)
#define SECOND_WORDS FIRST_WORDS

INLINE uint share_of(uint lane) { return lane / 16 % SHARES * (DEPTH / SHARES); }

INLINE void read_first(Address start, Slice slice, uint line, uint k, uint lane, uint* words) {
  read_along_k(start, slice, line + FIRST_LINE_OF(lane), k + share_of(lane), FIRST_WORDS, words);
}

INLINE void read_second(Address start, Slice slice, uint line, uint k, uint lane, uint* words) {
  read_along_k(start, slice, line + lane % 16, k + share_of(lane), SECOND_WORDS, words);
}

#if INPUT == F16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#endif

#if RDNA == 3 && INPUT == F16
#define BUILT_IN __builtin_amdgcn_wmma_f32_16x16x16_f16_w32
#define FACTOR(words) as_half16(vload8(0, words))
#elif RDNA == 3 && INPUT == BF16
#define BUILT_IN __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32
#define FACTOR(words) as_short16(vload8(0, words))
#elif RDNA == 3
#define BUILT_IN __builtin_amdgcn_wmma_i32_16x16x16_iu8_w32
#define FACTOR(words) as_int4(vload4(0, words))
#elif RDNA == 4 && INPUT == F16
#define BUILT_IN __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12
#define FACTOR(words) as_half8(vload4(0, words))
#elif RDNA == 4 && INPUT == BF16
#define BUILT_IN __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32_gfx12
#define FACTOR(words) as_short8(vload4(0, words))
#elif RDNA == 4
#define BUILT_IN __builtin_amdgcn_wmma_i32_16x16x16_iu8_w32_gfx12
#define FACTOR(words) as_int2(vload2(0, words))
#elif INPUT == F16
#define BUILT_IN __builtin_amdgcn_mfma_f32_16x16x16f16
#define FACTOR(words) as_half4(vload2(0, words))
#elif INPUT == BF16
#define BUILT_IN __builtin_amdgcn_mfma_f32_16x16x16bf16_1k
#define FACTOR(words) as_short4(vload2(0, words))
#elif CDNA == 3
#define BUILT_IN __builtin_amdgcn_mfma_i32_16x16x32_i8
#define FACTOR(words) as_long(vload2(0, words))
#else
#define BUILT_IN __builtin_amdgcn_mfma_i32_16x16x16i8
#define FACTOR(words) as_int(words[0])
#endif

#if CDNA  // with no broadcast and no permutation of lanes
#define INSTRUCTION(first, second, sums) \
  vstore4(BUILT_IN(FACTOR(first), FACTOR(second), vload4(0, sums), 0, 0, 0), 0, sums)
#elif INPUT == I8  // both are signed, and sums wrap around
#define INSTRUCTION(first, second, sums) \
  vstore8(BUILT_IN(true, FACTOR(first), true, FACTOR(second), vload8(0, sums), false), 0, sums)
#else
#define INSTRUCTION(first, second, sums) \
  vstore8(BUILT_IN(FACTOR(first), FACTOR(second), vload8(0, sums)), 0, sums)
#endif
