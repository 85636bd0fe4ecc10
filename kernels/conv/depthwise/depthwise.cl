// Convolution in which each channel has a filter of its own. A work-item owns a block of ROWS by
// COLUMNS pixels of one channel, or of a quad of channels. All loops are unrolled, so the compiler
// loads each pixel that the block needs once. Neighbouring work-items are neighbours in memory.
//
// Parameters  ROWS, COLUMNS, CHANNELS  a block. For backward-data it spans whole strides
//             R, S                     the filter's height and width
//             GROUP_SIZE               for backward-filter, TEAMS teams that each sum one channel
//             PARTIAL                  those sums are split further, and finished by add_parts

// A tap of neighbouring channels lies R * S apart in either layout.
INLINE value load_tap(global const in_t* filter, int channel, int tap) {
  global const in_t* first = filter + channel * R * S + tap;
#if CHANNELS == 4
  return widen4((in4)(first[0], first[R * S], first[2 * R * S], first[3 * R * S]));
#else
  return widen(*first);
#endif
}

INLINE Shape blocks_of(Shape s) {
  return shape(s.channels / CHANNELS, ceil_div(s.height, ROWS), ceil_div(s.width, COLUMNS));
}

// The image's pixel under one tap, for the result at (i, j) in the block that starts `at`.
INLINE value image_under(Layer l, global const in_t* image, int4 at, int i, int j, int tap) {
  const int top = at.s2 * l.y.stride - l.y.pad, left = at.s3 * l.x.stride - l.x.pad;
  return load_pixel(image, image_shape(l), index_of(image_shape(l), at.s0, at.s1, top, left), top,
                    left, i * l.y.stride + tap / S * l.y.dilation,
                    j * l.x.stride + tap % S * l.x.dilation);
}

#if PASS != BACKWARD_FILTER
// Whether a tap reaches a block's pixel (i, j), and the value that it multiplies there.
#if PASS == FORWARD
#define meets(l, i, j, tap) true
#define seen_through image_under
#else
INLINE int2 behind(Layer l, int i, int j, int tap) {
  return (int2)(j + l.x.pad - tap % S * l.x.dilation, i + l.y.pad - tap / S * l.y.dilation);
}

INLINE bool meets(Layer l, int i, int j, int tap) {
  const int2 place = behind(l, i, j, tap);
  return place.y % l.y.stride == 0 && place.x % l.x.stride == 0;
}

INLINE value seen_through(Layer l, global const in_t* result, int4 at, int i, int j, int tap) {
  const int2 place = behind(l, i, j, tap);
  const int top = (uint)at.s2 / l.y.stride, left = (uint)at.s3 / l.x.stride;
  return load_pixel(result, result_shape(l), index_of(result_shape(l), at.s0, at.s1, top, left),
                    top, left, place.y / l.y.stride, place.x / l.x.stride);
}
#endif

kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void depthwise(LAYER_PARAMETERS) {
  const Layer l = LAYER;
  const Shape written = PASS == FORWARD ? result_shape(l) : image_shape(l);
  const int4 at =
      place_of(blocks_of(written), get_global_id(0)) * (int4)(1, CHANNELS, ROWS, COLUMNS);
  if (at.s0 >= l.n) return;
  a += a_offset;
  SEAL("l", a);

  value sums[ROWS * COLUMNS];
  UNROLL
  for (int pixel = 0; pixel < ROWS * COLUMNS; ++pixel) {
    const int i = pixel / COLUMNS, j = pixel % COLUMNS;
    sums[pixel] = 0;
    UNROLL
    for (int tap = 0; tap < R * S; ++tap) {
      if (!meets(l, i, j, tap)) continue;
      const value seen = seen_through(l, a, at, i, j, tap);
      sums[pixel] = MULTIPLY_ADD(seen, load_tap(b + b_offset, at.s1, tap), sums[pixel]);
    }
  }

  const value added = BIAS ? load(bias + bias_offset + at.s1) : (value)0;
  c += c_offset + index_of(written, at.s0, at.s1, at.s2, at.s3);
  UNROLL
  for (int pixel = 0; pixel < ROWS * COLUMNS; ++pixel) {
    const int i = pixel / COLUMNS, j = pixel % COLUMNS;
    if (is_within(written, at.s2 + i, at.s3 + j))
      store(c + index_of(written, 0, 0, i, j), sums[pixel], alpha, beta, SLOPE, added);
  }
}
#else
#define MEMBERS (GROUP_SIZE / TEAMS)

// Known at compile time for a block's first pixel, and where blocks divide a fixed size.
INLINE bool is_in_result(Direction d, int block, int first, int i) {
  return i == 0 || d.result % block == 0 || first + i < d.result;
}

// Where a block runs over the edge of the result, the image must add nothing, even if infinite.
INLINE void add_block(Layer l, global const in_t* result, global const in_t* image, int4 at,
                      value sums[R * S]) {
  const int corner = index_of(result_shape(l), at.s0, at.s1, at.s2, at.s3);
  UNROLL
  for (int pixel = 0; pixel < ROWS * COLUMNS; ++pixel) {
    const int i = pixel / COLUMNS, j = pixel % COLUMNS;
    const value gradient = load_pixel(result, result_shape(l), corner, at.s2, at.s3, i, j);
    const bool exists = is_in_result(l.y, ROWS, at.s2, i) & is_in_result(l.x, COLUMNS, at.s3, j);
    UNROLL
    for (int tap = 0; tap < R * S; ++tap) {
      const value added = MULTIPLY_ADD(gradient, image_under(l, image, at, i, j, tap), sums[tap]);
      sums[tap] = exists ? added : sums[tap];
    }
  }
}

// Members of a team take turns over the blocks of its channel. `parts` is [split][channel][tap].
kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void depthwise(LAYER_PARAMETERS,
                                                                              global sum_t* parts,
                                                                              int splits) {
  local value shares[R * S * GROUP_SIZE];
  const Layer l = LAYER;
  const Shape blocks = blocks_of(result_shape(l));
  const uint group = get_group_id(0), split = group % splits;  // a size_t is slow to divide
  const uint item = get_local_id(0), member = item / TEAMS;
  const int channel = (group / splits * TEAMS + item % TEAMS) * CHANNELS;
  const uint count = channel < l.c ? l.n * blocks.height * blocks.width : 0;

  a += a_offset;
  b += b_offset;
  SEAL("l", a);
  SEAL("l", b);

  value sums[R * S];
  UNROLL
  for (int tap = 0; tap < R * S; ++tap) sums[tap] = 0;
  for (uint block = split * MEMBERS + member; block < count; block += splits * MEMBERS) {
    int4 at = place_of(shape(1, blocks.height, blocks.width), block) * (int4)(1, 0, ROWS, COLUMNS);
    at.s1 = channel;
    add_block(l, a, b, at, sums);
  }

  UNROLL
  for (int tap = 0; tap < R * S; ++tap) shares[tap * GROUP_SIZE + item] = sums[tap];
  for (int active = MEMBERS / 2; active > 0; active /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (member >= active) continue;
    UNROLL
    for (int tap = 0; tap < R * S; ++tap) {
      shares[tap * GROUP_SIZE + item] = sums[tap] +=
          shares[tap * GROUP_SIZE + item + active * TEAMS];
    }
  }
  if (member > 0 || channel >= l.c) return;
  UNROLL
  for (int i = 0; i < CHANNELS * R * S; ++i) {
    const sum_t sum = CHANNEL(sums[i % (R * S)], i / (R * S));
    if (PARTIAL) {
      parts[(split * l.c + channel) * R * S + i] = sum;
    } else {
      store_element(c + c_offset + channel * R * S + i, sum, alpha, beta, 0, 0);
    }
  }
}
#endif
