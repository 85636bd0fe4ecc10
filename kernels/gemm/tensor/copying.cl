// Work-items copy slices into local memory, in chunks of 16 bytes. What lies past an operand's edge
// or in a window's padding arrives as zeros. The host has seen to it that operands consist of
// whole, aligned chunks.
//
// A work-item keeps to one place in the lines of each box. So its chunks lie in few rows and at few
// k, and each is the sum of a row's spot, which is worked out once for a tile, and a k's.
//
// Parameters  COPIERS        the work-items that take part
//             COPIES_ITSELF  the unit's start_chunk() moves a chunk with no register between

#define CHUNK (16 / BYTES)
#define MOST_ROWS 64

// Keeps a compiler from working a value out again at each use.
#if PTX_LEVEL
#define KEEP(value) __asm__ volatile("" : "+r"(value))
#else
#define KEEP(value)
#endif

#ifdef A_WINDOW
#define HAS_PADDING(from) (from).window->bounded

INLINE Spot row_spot(Operand from, int row) {
  Spot spot = plus(from.window->origin, spot_at(&from.window->rows, row));
  KEEP(spot.offset);
  if (HAS_PADDING(from)) {
    KEEP(spot.y);
    KEEP(spot.x);
  }
  return spot;
}

INLINE Spot k_spot(Operand from, int k) {
  return sealed(from.window, spot_at(&from.window->columns, from.first_k + k));
}

INLINE bool is_stored_at(Operand from, Spot row, Spot k) {
  const Spot spot = plus(row, k);
  return !HAS_PADDING(from) ||
         ((uint)spot.y < (uint)from.window->height) & ((uint)spot.x < (uint)from.window->width);
}
#else
#define HAS_PADDING(from) false

typedef struct {
  int offset;
} Spot;

INLINE Spot row_spot(Operand from, int row) {
  Spot spot = {index_in(from, row, 0)};
  KEEP(spot.offset);
  return spot;
}

INLINE Spot k_spot(Operand from, int k) { return (Spot){index_in(from, 0, k)}; }
INLINE bool is_stored_at(Operand from, Spot row, Spot k) { return true; }
#endif

// Moving the pointer once for each k saves an addition. With padding, only the sum surely fits an
// int.
INLINE global const uint4* address_at(Operand from, Spot row, Spot k) {
  if (HAS_PADDING(from)) return ADDRESS(const uint4, from, (int)((uint)row.offset + k.offset));
  MOVE(from, k.offset);
  SEAL("l", from.data);
  return ADDRESS(const uint4, from, row.offset);
}

INLINE int lines_at_once(Slice slice) { return COPIERS * 16 / box_bytes_of(slice); }
INLINE int passes_of(Slice slice) { return ceil_div(lines_of(slice), lines_at_once(slice)); }
INLINE int boxes_of(Slice slice) { return line_bytes_of(slice) / box_bytes_of(slice); }
INLINE int chunks_for_each(Slice slice) { return passes_of(slice) * boxes_of(slice); }

// One work-item's part in copying one operand's slices for one tile.
typedef struct {
  uint line, along;  // of its first chunk
  int rows_left;     // from that chunk's on
  Spot rows[MOST_ROWS];
} Copier;

// Between one of a work-item's rows and its next.
INLINE int row_distance(Slice slice) {
  return slice.k_major ? lines_at_once(slice) : box_bytes_of(slice) / BYTES;
}

INLINE void start_tile(Copier* copier, Slice slice, Operand from, int first_row, uint item) {
  const uint across = box_bytes_of(slice) / 16;
  copier->line = item % COPIERS / across;
  copier->along = item % across * CHUNK;
  const uint row = first_row + (slice.k_major ? copier->line : copier->along);
  copier->rows_left = from.size - row;
  UNROLL
  for (int i = 0; i < (slice.k_major ? passes_of(slice) : boxes_of(slice)); ++i)
    copier->rows[i] = row_spot(
        from, nearest_row(from, row + i * row_distance(slice)) & (slice.k_major ? -1 : -CHUNK));
}

// A small slice leaves some work-items idle.
INLINE bool has_chunk(const Copier* copier, Slice slice, int nth) {
  const int at_once = lines_at_once(slice);
  const int left = lines_of(slice) - nth / boxes_of(slice) * at_once;
  return left >= at_once || (int)copier->line < left;
}

// The permutation repeats every 8 lines, so whole eights of them are a constant further on.
INLINE uint place_of_chunk(const Copier* copier, Slice slice, int nth) {
  const int lines = nth / boxes_of(slice) * lines_at_once(slice), box = nth % boxes_of(slice);
  const uint line = copier->line + lines % 8;
  const uint first =
      slice.k_major ? place_of(slice, line, copier->along) : place_of(slice, copier->along, line);
  return first + (box * lines_of(slice) + lines / 8 * 8) * box_bytes_of(slice);
}

// Starts the `nth` chunk of a slice, of which `depth` along K is left.
INLINE void start_copy(const Copier* copier, Slice slice, Operand from, int depth, Address to,
                       int nth, uint4* held) {
  const int pass = nth / boxes_of(slice), box = nth % boxes_of(slice);
  const int k = slice.k_major ? copier->along + box * box_bytes_of(slice) / BYTES
                              : copier->line + pass * lines_at_once(slice);
  const int nth_row = slice.k_major ? pass : box;
  const Spot row = copier->rows[nth_row], column = k_spot(from, k);
  // To read the last row in place of all those past it would crowd one bank of the cache.
  const bool wanted = (k < depth) & (nth_row * row_distance(slice) < copier->rows_left) &
                      is_stored_at(from, row, column);
  global const uint4* const source = address_at(from, row, column);
#if COPIES_ITSELF
  if (has_chunk(copier, slice, nth))
    start_chunk(to + place_of_chunk(copier, slice, nth), source, wanted);
#else
  *held = has_chunk(copier, slice, nth) && wanted ? *source : (uint4)0;
#endif
}

INLINE void finish_copies(const Copier* copier, Slice slice, Address to, const uint4* held) {
#if !COPIES_ITSELF
  UNROLL
  for (int i = 0; i < chunks_for_each(slice); ++i) {
    if (has_chunk(copier, slice, i)) store_chunk(to + place_of_chunk(copier, slice, i), held[i]);
  }
#endif
}
