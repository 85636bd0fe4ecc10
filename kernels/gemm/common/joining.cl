// Finishes a sum that is split along K with no second launch. Each work-group leaves its sums in
// scratch memory and counts itself in. The last of a tile's to arrive adds up all the parts, in a
// fixed order, and goes on to write C.
//
// Layout      [tile][part][quad of a work-item][work-item]
// Parameters  JOINS  whether K is split this way
//             HELD_QUADS  the most quads of sums that a work-item has
//             SUMS_IN_QUADS  it has them in an array of sum4, and not of sum_t
//             MEET   a barrier for the work-items that hold sums, if those are not all

#if JOINS
#define JOINING_PARAMETERS , global sum4 *parts, long parts_offset, global uint *counters
#define DECLARE_MEETING \
  local int is_last;    \
  const Meeting meeting = {parts + parts_offset, counters, &is_last}
#else
#define JOINING_PARAMETERS
#define DECLARE_MEETING const Meeting meeting = {0}
#endif

#ifndef MEET
#define MEET barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#endif

#if PTX_LEVEL
#define FENCE_THE_DEVICE __asm__ volatile("membar.gl;" ::: "memory")
#elif defined(FENCES_ONLY_ATOMICS)
void __attribute__((overloadable)) __spirv_MemoryBarrier(int scope, int semantics);
#define FENCE_THE_DEVICE __spirv_MemoryBarrier(/*device*/ 1, /*acquire and release global*/ 0x208)
#else
#define FENCE_THE_DEVICE __sync_synchronize()
#endif

INLINE uint part_count(Product p) { return JOINS ? ceil_div(p.k, p.split_depth) : 1; }

// As tile_at(). A tile's parts come one after another, so that they meet in the cache.
INLINE Tile part_at(Product p, uint index, int tile_m, int tile_n) {
  Tile tile = tile_at(p, index / part_count(p), tile_m, tile_n);
#if JOINS
  tile.first_k = index % part_count(p) * p.split_depth;
  tile.depth = min(p.split_depth, p.k - tile.first_k);
  tile.a = part_of(tile.a, 0, tile.first_k);
  tile.b = part_of(tile.b, 0, tile.first_k);
#endif
  return tile;
}

#if JOINS
typedef struct {
  global sum4* parts;
  global uint* counters;  // one for each tile
  local int* is_last;
} Meeting;

// Mesa keeps an array in memory once its address has been cast.
#if SUMS_IN_QUADS
typedef sum4 held_t;
#define HELD_IN_A_QUAD 1
#define HELD_QUAD(i) sums[i]
#define HOLD_QUAD(i, quad) sums[i] = quad
#else
typedef sum_t held_t;
#define HELD_IN_A_QUAD 4
#define HELD_QUAD(i) vload4(i, sums)
#define HOLD_QUAD(i, quad) vstore4(quad, i, sums)
#endif
#define HELD_VALUES (HELD_IN_A_QUAD * HELD_QUADS)

// `first` is a holder's first quad, and `row` counts from there in quads.
#ifdef FENCES_ONLY_ATOMICS
#if INPUT == F64
typedef ulong sum_bits;
#else
typedef uint sum_bits;
#endif

// Atomics move single sums, so neighbours' sums lie side by side here, and not their quads.
#define PLACE_OF(i) ((global sum_bits*)(first + row - holder) + (i) * holders + holder)
#define PUT(i, sum) __atomic_store_n(PLACE_OF(i), __builtin_astype(sum, sum_bits), __ATOMIC_RELAXED)
#define GET(i) __builtin_astype(__atomic_load_n(PLACE_OF(i), __ATOMIC_RELAXED), sum_t)

INLINE void leave_quad(global sum4* first, uint row, int holder, int holders, sum4 quad) {
  PUT(0, quad.x), PUT(1, quad.y), PUT(2, quad.z), PUT(3, quad.w);
}
INLINE sum4 left_quad(global sum4* first, uint row, int holder, int holders) {
  return (sum4)(GET(0), GET(1), GET(2), GET(3));
}
#else
#define leave_quad(first, row, holder, holders, quad) first[row] = quad
#define left_quad(first, row, holder, holders) first[row]
#endif

// The last leaves the counter at zero, for the next launch.
INLINE bool arrives_last(Meeting meeting, uint tile, uint parts) {
  MEET;
  if (get_local_id(0) == 0) {
    FENCE_THE_DEVICE;
    const bool last = atomic_inc(meeting.counters + tile) == parts - 1;
    if (last) {
      meeting.counters[tile] = 0;
      FENCE_THE_DEVICE;
    }
    *meeting.is_last = last;
  }
  MEET;
  return *meeting.is_last;
}

// Each of `holders` work-items has `quads` of sums, and this one is the `holder`th. It gives -1 if
// it has none that C needs. Returns whether this work-group now has the totals.
INLINE bool join_parts(Meeting meeting, Product p, uint index, int holder, int holders,
                       held_t* sums, int quads) {
  const uint parts = part_count(p), tile = index / parts, size = quads * holders;
  global sum4* const first = meeting.parts + tile * parts * size + max(holder, 0);
  if (holder >= 0) {
    UNROLL_UP_TO(HELD_QUADS)
    for (int i = 0; i < quads; ++i)
      leave_quad(first, index % parts * size + i * holders, holder, holders, HELD_QUAD(i));
  }
  if (!arrives_last(meeting, tile, parts)) return false;
  if (holder < 0) return true;
  UNROLL_UP_TO(HELD_VALUES)
  for (int i = 0; i < HELD_IN_A_QUAD * quads; ++i) sums[i] = 0;
  UNROLL_BY(PARTS_AT_ONCE)
  for (uint part = 0; part < parts; ++part) {
    UNROLL_UP_TO(HELD_QUADS)
    for (int i = 0; i < quads; ++i)
      HOLD_QUAD(i, HELD_QUAD(i) + left_quad(first, part * size + i * holders, holder, holders));
  }
  return true;
}
#else
typedef struct {
  int nothing;
} Meeting;

#define join_parts(meeting, p, index, holder, holders, sums, quads) true
#endif
