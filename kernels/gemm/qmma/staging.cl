// A warp copies the blocks of its 16 rows of weights to local memory, a span of K at a time. They
// stay as they are stored, so the format's own decoder reads them there.
//
// Layout  a row has the chunks that hold the span's bodies, and then those that hold its heads. A
//         file keeps the two together, at any even address, and then there is only the first part

#define SPAN 256
#define SPAN_BLOCKS (SPAN / BLOCK_VALUES)
#if INTERLEAVED
#define FIRST_HALVES BODY_HALVES  // of each block
#define FIRST_CHUNKS (SPAN_BLOCKS * BODY_HALVES / 8)
#define SECOND_CHUNKS ((SPAN_BLOCKS * HEAD_HALVES + 7) / 8)
#else
#define FIRST_HALVES BLOCK_HALVES
#define FIRST_CHUNKS ((SPAN_BLOCKS * BLOCK_HALVES + 14) / 8)
#define SECOND_CHUNKS 0
#endif
// Being odd, it puts the rows that are read together in different banks.
#define ROW_CHUNKS (FIRST_CHUNKS + SECOND_CHUNKS | 1)
#define SPAN_CHUNKS (16 * ROW_CHUNKS)

// A lane's two rows of a fragment, 8 apart, are neighbours among the weights.
INLINE StoredBlock first_block(Operand from, int first_row, uint line, int k) {
  return block_at(from, nearest_row(from, first_row + line % 8 * 2 + line / 8), k);
}

INLINE global const ushort* start_of(StoredBlock block, bool second) {
  return second || (!INTERLEAVED && HEAD_FIRST) ? block.head : block.body;
}

// In halves, from the start of its chunk.
INLINE int skew_of(StoredBlock block, bool second) {
  const bool aligned = INTERLEAVED && (!second || SPAN_BLOCKS * HEAD_HALVES % 8 == 0);
  return aligned ? 0 : (uint)(size_t)start_of(block, second) / 2 % 8;
}

// What lies past the last of the `blocks` arrives as zeros, so that its scales are finite. Whole
// chunks of mere codes are cheaper to skip.
INLINE void copy_part(Operand from, int first_row, int k, int blocks, bool second, Address to) {
  const int chunks = second ? SECOND_CHUNKS : FIRST_CHUNKS;
  const int halves = blocks * (second ? HEAD_HALVES : FIRST_HALVES);
  const uint onward = (uint)k / BLOCK_VALUES * (second ? HEAD_HALVES : FIRST_HALVES);
  UNROLL
  for (int done = 0; done < 16 * chunks; done += 32) {
    const uint nth = done + get_local_id(0) % 32, line = nth / chunks, chunk = nth % chunks;
    const int before = 8 * chunk - skew_of(first_block(from, first_row, line, k), second);
    global const ushort* const source =
        start_of(first_block(from, first_row, line, 0), second) + before + onward;
    const Address place = to + 16 * (line * ROW_CHUNKS + second * FIRST_CHUNKS + chunk);
    const bool exists = done + 32 <= 16 * chunks || line < 16;
    if (INTERLEAVED && !second) {
      if (exists && (SPAN_BLOCKS == 1 || before < halves))
        ASM("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(place), "l"(source) : "memory");
    } else if (exists) {
      ASM("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(place), "l"(source),
          "r"(2 * clamp(halves - before, 0, 8)) : "memory");
    }
  }
}

// Of the span from `k` on, if that is before `depth`.
INLINE void start_span(Operand from, int first_row, int k, int depth, local uint4* to) {
  if (k < depth) {
    const int blocks = min((uint)(depth - k), (uint)SPAN) / BLOCK_VALUES;
    copy_part(from, first_row, k, blocks, false, address_of(to));
    if (SECOND_CHUNKS > 0) copy_part(from, first_row, k, blocks, true, address_of(to));
  }
  ASM("cp.async.commit_group;" :: : "memory");
}

// The `nth` block of a line, of which `first` is the first as it is stored.
INLINE Block staged_block(local const uint4* span, uint line, StoredBlock first, int nth) {
  local const ushort* const row = (local const ushort*)(span + line * ROW_CHUNKS);
  local const ushort* const start = row + skew_of(first, false) + nth * FIRST_HALVES;
#if INTERLEAVED
  return (Block){row + 8 * FIRST_CHUNKS + skew_of(first, true) + nth * HEAD_HALVES, start};
#else
  return (Block){start + (HEAD_FIRST ? 0 : BODY_HALVES), start + (HEAD_FIRST ? HEAD_HALVES : 0)};
#endif
}
