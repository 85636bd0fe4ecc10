// Intel's XMX, through cl_intel_subgroup_matrix_multiply_accumulate. See blocks.cl.
//
// Layout      a lane holds one whole line of the second factor, and an equal share of K of each of
//             the first factor's 8 lines
// Parameters  LANES  the device's smallest size of subgroup: 8 or 16

#define KERNEL_ATTRIBUTES __attribute__((intel_reqd_sub_group_size(LANES)))
#define LANE get_sub_group_local_id()
#define WARP get_sub_group_id()

#define FIRST_LINES 8
#define SECOND_LINES LANES
#define DEPTH (32 / BYTES)
#define FIRST_WORDS (64 / LANES)
#define SECOND_WORDS 8

INLINE void read_first(Address start, Slice slice, uint line, uint k, uint lane, uint* words) {
  k += lane * (DEPTH / LANES);
  if (slice.k_major) {
    UNROLL
    for (int i = 0; i < FIRST_WORDS; ++i) {
      words[i] = LANES == 8 ? STORED(uint, start, slice, line + i, k)
                            : as_uint((ushort2)(STORED(ushort, start, slice, line + 2 * i, k),
                                                STORED(ushort, start, slice, line + 2 * i + 1, k)));
    }
  } else if (LANES == 8) {
    const ushort8 low = STORED(ushort8, start, slice, line, k);
    const ushort8 high = STORED(ushort8, start, slice, line, k + 1);
    vstore8(upsample(high, low), 0, words);
  } else {
    vstore4(STORED(uint4, start, slice, line, k), 0, words);
  }
}

INLINE void read_second(Address start, Slice slice, uint line, uint k, uint lane, uint* words) {
  read_along_k(start, slice, line + lane, k, SECOND_WORDS, words);
}

#if INPUT == F16
#define BUILT_IN intel_sub_group_f16_f16_matrix_mad_k16
#elif INPUT == BF16
#define BUILT_IN intel_sub_group_bf16_bf16_matrix_mad_k16
#else
#define BUILT_IN intel_sub_group_i8_i8_matrix_mad_k32
#endif

#if LANES == 8
#define FIRST_FACTOR(words) as_int8(vload8(0, words))
#else
#define FIRST_FACTOR(words) as_short8(vload4(0, words))
#endif

#define INSTRUCTION(first, second, sums) \
  vstore8(BUILT_IN(FIRST_FACTOR(first), as_int8(vload8(0, second)), vload8(0, sums)), 0, sums)
