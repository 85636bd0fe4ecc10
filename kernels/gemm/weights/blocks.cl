// Finds the parts of a block of quantised weights. A format's own file then says what they mean:
// each run of 16 values is scale_of() times (code - ZERO), less minimum_of() if HAS_MINIMUM.
//
// Layout      a block has a body of whole 16-byte chunks, and the rest is its head. In a file the
//             two lie together. Once prepared, each group of INTERLEAVED rows has all its bodies
//             and then all its heads, and its rows take turns: by words in a body, by halves in a
//             head
// Parameters  BLOCK_VALUES, BODY_HALVES, HEAD_HALVES, HEAD_FIRST   a half is 16 bits
//             INTERLEAVED  0 as a file holds them
//             ROW_LANES    so many rows are decoded at once, in the lanes of vectors
//             BY_CHUNKS    the kernel wants every word of a chunk, and so loads it whole
//             STAGED       the kernel copies blocks to local memory, and decodes them only there

#if ROW_LANES
#define IN_LANES(name) JOIN(name, ROW_LANES)
#else
#define ROW_LANES 0
#define IN_LANES(name) name
#endif
typedef IN_LANES(uint) word;
typedef IN_LANES(float) real;

typedef struct {
  global const ushort *head, *body;
  int ld, last_lane;
} StoredBlock;

#if STAGED
#define BLOCK_MEMORY local
typedef struct {
  local const ushort *head, *body;
} Block;
#else
#define BLOCK_MEMORY global
typedef StoredBlock Block;
#endif

// Of the block that holds step `k`. With ROW_LANES, `row` is a multiple of that.
INLINE StoredBlock block_at(Operand from, uint row, int k) {
  const uint index = (uint)(from.first_k + k) / BLOCK_VALUES;
#if INTERLEAVED
  const uint lane = row % INTERLEAVED, bodies = (uint)from.ld / BLOCK_HALVES * BODY_HALVES;
  global const ushort* const group = from.codes + (row - lane) * from.ld;
  return (StoredBlock){group + (bodies + index * HEAD_HALVES) * INTERLEAVED + lane,
                       group + index * BODY_HALVES * INTERLEAVED + 2 * lane, 0, 0};
#else
  global const ushort* const start = from.codes + row * from.ld + index * BLOCK_HALVES;
  return (StoredBlock){start + (HEAD_FIRST ? 0 : BODY_HALVES),
                       start + (HEAD_FIRST ? HEAD_HALVES : 0), from.ld, from.size - 1 - row};
#endif
}

// The first run of the `size` values, 16 or 32, that step `k` lies among.
INLINE int run_at(Operand from, int k, int size) {
  return (uint)(from.first_k + k) % BLOCK_VALUES / size * (size / 16);
}

// A file aligns its blocks only to halves.
INLINE uint halves_at(BLOCK_MEMORY const ushort* first, int count) {
  return count == 1 ? first[0] : first[0] | (uint)first[1] << 16;
}

INLINE word gathered(Block block, BLOCK_MEMORY const ushort* first, int count) {
#if ROW_LANES
  uint lanes[ROW_LANES];
  UNROLL
  for (int i = 0; i < ROW_LANES; ++i)
    lanes[i] = halves_at(first + min(i, block.last_lane) * block.ld, count);
  return IN_LANES(vload)(0, lanes);
#else
  return halves_at(first, count);
#endif
}

INLINE word head_of(Block block, int nth) {
#if INTERLEAVED && ROW_LANES
  return IN_LANES(convert_uint)(IN_LANES(vload)(0, block.head + nth * INTERLEAVED));
#else
  return gathered(block, block.head + nth * max(INTERLEAVED, 1), 1);
#endif
}

INLINE word word_of(Block block, int chunk, int nth) {
#if INTERLEAVED == 1 && BY_CHUNKS
  const uint4 whole = ((global const uint4*)block.body)[chunk];
  return ELEMENT(whole, nth);
#elif INTERLEAVED
  return *(BLOCK_MEMORY const word*)(block.body + (4 * chunk + nth) * 2 * INTERLEAVED);
#else
  return gathered(block, block.body + (4 * chunk + nth) * 2, 2);
#endif
}

// The f16 in its low half.
INLINE real half_in(word bits) {
  const IN_LANES(ushort) low = IN_LANES(convert_ushort)(bits);
  return WIDEN_F16(IN_LANES(), low);
}

INLINE real number_in(word bits) { return IN_LANES(convert_float)(IN_LANES(as_int)(bits)); }
