// Finishes a sum that is split along K with no second launch. Each work-group leaves its sums in
// scratch memory and counts itself in. The last of a tile's to arrive adds up all the parts, in a
// fixed order, and goes on to write C.
//
// Layout      [tile][part][quad of a work-item][work-item]
// Parameters  JOINS  whether K is split this way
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
INLINE bool join_parts(Meeting meeting, Product p, uint index, int holder, int holders, sum_t* sums,
                       int quads) {
  const uint parts = part_count(p), tile = index / parts, size = quads * holders;
  global sum4* const first = meeting.parts + tile * parts * size + max(holder, 0);
  if (holder >= 0) {
    UNROLL
    for (int i = 0; i < quads; ++i) first[index % parts * size + i * holders] = vload4(i, sums);
  }
  if (!arrives_last(meeting, tile, parts)) return false;
  if (holder < 0) return true;
  UNROLL
  for (int i = 0; i < 4 * quads; ++i) sums[i] = 0;
  UNROLL_BY(PARTS_AT_ONCE)
  for (uint part = 0; part < parts; ++part) {
    UNROLL
    for (int i = 0; i < quads; ++i)
      vstore4(vload4(i, sums) + first[part * size + i * holders], i, sums);
  }
  return true;
}
#else
typedef struct {
  int nothing;
} Meeting;

#define join_parts(meeting, p, index, holder, holders, sums, quads) true
#endif
