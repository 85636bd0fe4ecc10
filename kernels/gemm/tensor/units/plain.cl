// Does the work of a unit's instruction in plain OpenCL C, so that the unit's own reads and stores
// can be checked on any device. It comes between the unit's file and blocks.cl.
//
// Each work-item runs the unit's reads for every lane of its warp, and takes those registers to
// mean what the maker's manual says. It keeps the lines that its own sums need.

// The manuals' layouts. Element `e` of a lane's registers is in this line of a factor, at this k;
// and a lane's `i`th sum is of these two lines. They come from AMD's Matrix Instruction Calculator
// and from the text of Intel's extension, and must never be derived from the unit's file.
#if RDNA || CDNA
#define LINE_IN_FIRST(lane, e) (lane % 16)
#define LINE_IN_SECOND LINE_IN_FIRST
#define K_IN_SECOND K_IN_FIRST
#define SUMS_SECOND_LINE(lane) (lane % 16)
#endif

#if RDNA == 3
#define MANUAL_DEPTH 16
#define K_IN_FIRST(lane, e) e
#define SUMS_FIRST_LINE(lane, i) (2 * i + lane / 16)
#elif RDNA == 4
#define MANUAL_DEPTH 16
#define K_IN_FIRST(lane, e) (INPUT == I8 ? lane / 16 * 8 + e : e / 4 * 8 + lane / 16 * 4 + e % 4)
#define SUMS_FIRST_LINE(lane, i) (lane / 16 * 8 + i)
#elif CDNA
#define MANUAL_DEPTH (INPUT == I8 && CDNA < 3 ? 16 : 32 / BYTES)
#define K_IN_FIRST(lane, e) (lane / 16 * (MANUAL_DEPTH / 4) + e)
#define SUMS_FIRST_LINE(lane, i) (lane / 16 * 4 + i)
#else
#define MANUAL_DEPTH (INPUT == I8 ? 32 : 16)
#define LINE_IN_FIRST(lane, e) (e / (MANUAL_DEPTH / LANES))
#define K_IN_FIRST(lane, e) (lane * (MANUAL_DEPTH / LANES) + e % (MANUAL_DEPTH / LANES))
#define LINE_IN_SECOND(lane, e) lane
#define K_IN_SECOND(lane, e) e
#define SUMS_FIRST_LINE(lane, i) i
#define SUMS_SECOND_LINE(lane) lane
#endif

#undef LANE
#undef WARP
#define LANE (get_local_id(0) % LANES)
#define WARP (get_local_id(0) / LANES)

// Unrolled, it would take far longer to build than to run.
#undef UNROLL
#define UNROLL UNROLL_BY(1)
#define SHARED_CODE static __attribute__((noinline))

enum {
  sums_of_lane = FIRST_LINES * SECOND_LINES / LANES,
  first_elements = FIRST_WORDS * 4 / BYTES,
  second_elements = SECOND_WORDS * 4 / BYTES,
  line_words = MANUAL_DEPTH * BYTES / 4
};

typedef union {
  uint words[8];
  in_t elements[32 / BYTES];
} Registers;

// Where two lanes hold the same element, each must be right. So a work-item's own 16 come last.
INLINE uint nth_lane(uint me, uint n) { return (me / 16 * 16 + 16 + n) % LANES; }

SHARED_CODE void gather_lines(Address start, Slice slice, uint line, uint k, uint me, bool is_first,
                              uint* words) {
  Registers lines[16] = {0}, held;
  for (uint n = 0; n < LANES; ++n) {
    const uint lane = nth_lane(me, n);
    if (is_first) {
      read_first(start, slice, line, k, lane, held.words);
      for (uint e = 0; e < first_elements; ++e)
        lines[LINE_IN_FIRST(lane, e)].elements[K_IN_FIRST(lane, e)] = held.elements[e];
    } else {
      read_second(start, slice, line, k, lane, held.words);
      for (uint e = 0; e < second_elements; ++e)
        lines[LINE_IN_SECOND(lane, e)].elements[K_IN_SECOND(lane, e)] = held.elements[e];
    }
  }
  for (uint i = 0; i < (is_first ? sums_of_lane : 1); ++i) {
    const Registers* wanted = &lines[is_first ? SUMS_FIRST_LINE(me, i) : SUMS_SECOND_LINE(me)];
    for (int word = 0; word < line_words; ++word) *words++ = wanted->words[word];
  }
}

SHARED_CODE void multiply_lines(const uint* first, const uint* second, sum_t* sums) {
  Registers a, b;
  for (int word = 0; word < line_words; ++word) b.words[word] = second[word];
  for (int i = 0; i < sums_of_lane; ++i) {
    for (int word = 0; word < line_words; ++word) a.words[word] = *first++;
    for (int k = 0; k < MANUAL_DEPTH; ++k) sums[i] += widen(a.elements[k]) * widen(b.elements[k]);
  }
}

#undef FIRST_WORDS
#undef SECOND_WORDS
#undef INSTRUCTION
#define FIRST_WORDS (sums_of_lane * line_words)
#define SECOND_WORDS line_words
#define INSTRUCTION multiply_lines
#define read_first(start, slice, line, k, me, to) gather_lines(start, slice, line, k, me, true, to)
#define read_second(start, slice, line, k, me, to) \
  gather_lines(start, slice, line, k, me, false, to)
