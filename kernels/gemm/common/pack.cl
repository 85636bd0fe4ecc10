// Copies A, B or both into scratch memory, aligned and in the orientation that a kernel wants. One
// launch does both; a work-group writes one block of one copy.
//
// Layout      a copy has `lines` lines of `length` elements, padded with zeros to its pitch
// Parameters  BLOCK_LINES, BLOCK_LENGTH  a work-group's block    GROUP_SIZE

#define BLOCK_QUADS (BLOCK_LENGTH / 4)
#define BLOCK_PITCH (BLOCK_LENGTH + 1)

typedef struct {
  global const in_t* from;
  global in4* to;
  int ld, stride, transpose;
  int lines, length, pitch;
} Copy;

#define COPY_PARAMETERS(x)                                                                     \
  global const in_t *x##_from, long x##_offset, int x##_ld, int x##_stride, int x##_transpose, \
      long x##_to, int x##_lines, int x##_length, int x##_pitch

#define COPY_FROM_PARAMETERS(x) \
  {x##_from + x##_offset,       \
   scratch + x##_to / 4,        \
   x##_ld,                      \
   x##_stride,                  \
   x##_transpose,               \
   x##_lines,                   \
   x##_length,                  \
   x##_pitch}

// Neighbouring work-items read neighbouring elements, whichever way the source lies.
INLINE void read_block(Copy copy, int top, int left, bool transpose, local in_t* block) {
  UNROLL
  for (int pass = 0; pass < BLOCK_LINES * BLOCK_LENGTH / GROUP_SIZE; ++pass) {
    const uint element = pass * GROUP_SIZE + get_local_id(0);
    const int y = transpose ? element % BLOCK_LINES : element / BLOCK_LENGTH;
    const int x = transpose ? element / BLOCK_LINES : element % BLOCK_LENGTH;
    const int line = min(top + y, copy.lines - 1), place = min(left + x, copy.length - 1);
    const in_t value = copy.from[transpose ? place * copy.ld + line : line * copy.ld + place];
    block[y * BLOCK_PITCH + x] = left + x < copy.length ? value : (in_t)0;
  }
}

INLINE void write_block(Copy copy, int top, int left, local const in_t* block) {
  UNROLL
  for (int pass = 0; pass < BLOCK_LINES * BLOCK_QUADS / GROUP_SIZE; ++pass) {
    const uint quad = pass * GROUP_SIZE + get_local_id(0);
    const int y = quad / BLOCK_QUADS, x = quad % BLOCK_QUADS * 4;
    if (top + y < copy.lines && left + x < copy.pitch) {
      copy.to[((top + y) * copy.pitch + left + x) / 4] = vload4(0, block + y * BLOCK_PITCH + x);
    }
  }
}

INLINE void move_block(Copy copy, uint index, bool reads, local in_t* block) {
  const uint across = ceil_div(copy.pitch, BLOCK_LENGTH), down = ceil_div(copy.lines, BLOCK_LINES);
  const int matrix = index / across / down;
  const int top = index / across % down * BLOCK_LINES, left = index % across * BLOCK_LENGTH;
  copy.from += matrix * copy.stride;
  copy.to += matrix * copy.lines * copy.pitch / 4;
  if (!reads) {
    write_block(copy, top, left, block);
  } else if (copy.transpose) {
    read_block(copy, top, left, true, block);
  } else {
    read_block(copy, top, left, false, block);
  }
}

kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void pack(global in4* scratch,
                                                                         int first_groups,
                                                                         COPY_PARAMETERS(first),
                                                                         COPY_PARAMETERS(second)) {
  local in_t block[BLOCK_LINES * BLOCK_PITCH];
  const Copy first = COPY_FROM_PARAMETERS(first), second = COPY_FROM_PARAMETERS(second);
  const int group = get_group_id(0);
  if (group < first_groups) {
    move_block(first, group, true, block);
  } else {
    move_block(second, group - first_groups, true, block);
  }
  // After a barrier inside a branch, PoCL 3.1 lets the first work-item decide the last condition.
  barrier(CLK_LOCAL_MEM_FENCE);
  if (group < first_groups) {
    move_block(first, group, false, block);
  } else {
    move_block(second, group - first_groups, false, block);
  }
}
