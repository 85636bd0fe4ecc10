// Copies A, B or both into scratch memory, aligned and in the orientation that a kernel wants. One
// launch does both; a work-group writes one block of one copy.
//
// Layout      a copy has `lines` lines of `length` elements, padded with zeros to its pitch
// Parameters  BLOCK_LINES, BLOCK_LENGTH  a work-group's block    GROUP_SIZE
//             INTO_IMAGES                each copy is an image, as images.cl reads it

#define BLOCK_QUADS (BLOCK_LENGTH / 4)
#define BLOCK_PITCH (BLOCK_LENGTH + 1)

typedef struct {
  global const in_t* from;
  int ld, stride, transpose;
  int lines, length, pitch;
} Copy;

#if INTO_IMAGES
#define SCRATCH_PARAMETER
#define PLACE_PARAMETER(x) write_only image2d_t x##_image
#define TARGET write_only image2d_t
#define TARGET_OF(x) x##_image
#else
#define SCRATCH_PARAMETER global in4 *scratch,
#define PLACE_PARAMETER(x) long x##_offset_in_scratch
#define TARGET global in4*
#define TARGET_OF(x) scratch + x##_offset_in_scratch / 4
#endif

#define COPY_PARAMETERS(x)                                                                     \
  global const in_t *x##_from, long x##_offset, int x##_ld, int x##_stride, int x##_transpose, \
      PLACE_PARAMETER(x), int x##_lines, int x##_length, int x##_pitch

#define COPY_FROM_PARAMETERS(x) \
  {x##_from + x##_offset, x##_ld, x##_stride, x##_transpose, x##_lines, x##_length, x##_pitch}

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

INLINE void write_quad(Copy copy, TARGET to, int line, int place, in4 quad) {
#if !INTO_IMAGES
  WRITE(in4, to + (line * copy.pitch + place) / 4, quad);
#elif INPUT == F16 || INPUT == BF16
  write_imageui(to, (int2)(place / 4, line), convert_uint4(quad));
#else
  write_imagef(to, (int2)(place / 4, line), quad);
#endif
}

// The left (x), top (y) and matrix (z) of a work-group's block.
INLINE int4 block_at(Copy copy, uint index) {
  const uint across = ceil_div(copy.pitch, BLOCK_LENGTH), down = ceil_div(copy.lines, BLOCK_LINES);
  return (int4)(index % across * BLOCK_LENGTH, index / across % down * BLOCK_LINES,
                index / across / down, 0);
}

INLINE void take_block(Copy copy, uint index, local in_t* block) {
  const int4 at = block_at(copy, index);
  copy.from += at.z * copy.stride;
  if (copy.transpose) {
    read_block(copy, at.y, at.x, true, block);
  } else {
    read_block(copy, at.y, at.x, false, block);
  }
}

INLINE void write_block(Copy copy, TARGET to, uint index, local const in_t* block) {
  const int4 at = block_at(copy, index);
  UNROLL
  for (int pass = 0; pass < BLOCK_LINES * BLOCK_QUADS / GROUP_SIZE; ++pass) {
    const uint quad = pass * GROUP_SIZE + get_local_id(0);
    const int y = quad / BLOCK_QUADS, x = quad % BLOCK_QUADS * 4;
    if (at.y + y < copy.lines && at.x + x < copy.pitch) {
      write_quad(copy, to, at.z * copy.lines + at.y + y, at.x + x,
                 vload4(0, block + y * BLOCK_PITCH + x));
    }
  }
}

kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void pack(
    int first_groups, SCRATCH_PARAMETER COPY_PARAMETERS(first), COPY_PARAMETERS(second)) {
  local in_t block[BLOCK_LINES * BLOCK_PITCH];
  const Copy first = COPY_FROM_PARAMETERS(first), second = COPY_FROM_PARAMETERS(second);
  const int group = get_group_id(0);
  if (group < first_groups) {
    take_block(first, group, block);
  } else {
    take_block(second, group - first_groups, block);
  }
  // After a barrier inside a branch, PoCL 3.1 lets the first work-item decide the last condition.
  barrier(CLK_LOCAL_MEM_FENCE);
  if (group < first_groups) {
    write_block(first, TARGET_OF(first), group, block);
  } else {
    write_block(second, TARGET_OF(second), group - first_groups, block);
  }
}
