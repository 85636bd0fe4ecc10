// Copies one tensor or two into scratch memory, with the channels side by side and filled up with
// zeros to whole chunks of 16 bytes. A work-item writes one chunk for each of its pixels.
//
// Layout  the source is [matrix][channel][pixel] if it is turned, and otherwise [pixel][channel].
//         The copy is [matrix / interleaved][pixel][matrix % interleaved][channel]

#define CHUNK (16 / (int)sizeof(in_t))

typedef struct {
  global const in_t* from;
  global uint4* to;
  uint matrices, interleaved, pixels, channels;
  uint first_group;
  uint span;      // a work-item's pixels, or 0 for one that is not turned
  uint together;  // neighbouring work-items take so many chunks of a pixel, which fills sectors
} Copy;

// The two vectors hold the numbers of a Copy, in its order.
#define COPY_PARAMETERS(x) \
  global const in_t *x##_from, long x##_offset, long x##_to, int4 x##_shape, int4 x##_work

#define COPY_FROM_PARAMETERS(x) \
  {x##_from + x##_offset,       \
   scratch + x##_to / CHUNK,    \
   x##_shape.s0,                \
   x##_shape.s1,                \
   x##_shape.s2,                \
   x##_shape.s3,                \
   x##_work.s0,                 \
   x##_work.s1,                 \
   x##_work.s2}

INLINE uint4 chunk_of(const in_t* channels) {
#if INPUT == F16 || INPUT == BF16
  // With vload8(), Intel's compiler keeps the array in memory.
  return as_uint4((ushort8)(channels[0], channels[1], channels[2], channels[3], channels[4],
                            channels[5], channels[6], channels[7]));
#else
  return as_uint4(vload4(0, channels));
#endif
}

INLINE void copy_chunks(Copy copy, int span, bool turned) {
  const uint item = get_global_id(0) - copy.first_group * get_local_size(0);
  const uint chunks = ceil_div(copy.channels, CHUNK), sets = ceil_div(chunks, copy.together);
  const uint place = item / copy.together, set = place / (copy.pixels / span);
  const uint pixel = place % (copy.pixels / span) * span, matrix = set / sets;
  const uint chunk = set % sets * copy.together + item % copy.together;
  if (matrix >= copy.matrices || chunk >= chunks) return;

  global const in_t* const from = copy.from + matrix * copy.channels * copy.pixels;
  in_t pixels[4][CHUNK];
  UNROLL
  for (int i = 0; i < CHUNK; ++i) {
    const uint channel = chunk * CHUNK + i;
    const uint index = turned ? channel * copy.pixels + pixel : pixel * copy.channels + channel;
    in4 quad = 0;
    if (channel < copy.channels)
      quad = span == 4 ? *(global const in4*)(from + index) : (in4)from[index];
    UNROLL
    for (int x = 0; x < span; ++x) pixels[x][i] = ELEMENT(quad, x);
  }
  const uint line = (matrix / copy.interleaved * copy.pixels + pixel) * copy.interleaved +
                    matrix % copy.interleaved;
  UNROLL
  for (int x = 0; x < span; ++x)
    copy.to[(line + x * copy.interleaved) * chunks + chunk] = chunk_of(pixels[x]);
}

kernel void regroup(global uint4* scratch, COPY_PARAMETERS(first), COPY_PARAMETERS(second)) {
  const Copy first = COPY_FROM_PARAMETERS(first), second = COPY_FROM_PARAMETERS(second);
  const Copy copy = get_group_id(0) < second.first_group ? first : second;
  if (copy.span == 4) {
    copy_chunks(copy, 4, true);
  } else {
    copy_chunks(copy, 1, copy.span == 1);
  }
}
