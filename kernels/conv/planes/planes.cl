// Depthwise convolution for CPU drivers, in NCHW. A work-item owns whole planes (one channel of one
// image), and covers each with blocks of ROWS rows by one SIMD vector. A block's loads run freely
// past the edges of its plane, and padding is masked out afterwards.
//
// Parameters  ROWS, WIDTH  a block    R, S  the filter's height and width
// Arguments   share        planes for each work-item; for backward-filter, channels

// The pixels that a block reads. Its corner may lie in the padding.
typedef struct {
  global const in_t* tensor;
  ptrdiff_t corner;
  Shape shape;
  int top, left, step;  // from one lane to the next
} Patch;

INLINE Patch patch_at(global const in_t* tensor, Shape s, int plane, int top, int left, int step) {
  const Patch patch = {tensor, ((long)plane * s.height + top) * s.width + left, s, top, left, step};
  return patch;
}

// Whether whole vectors can be loaded up to this far from the corner, without leaving the tensor.
INLINE bool is_inner(Patch p, int images, int last_y, int last_x) {
  const long end = p.corner + (long)last_y * p.shape.width + last_x + (long)WIDTH * p.step;
  return p.step <= 2 && p.corner >= 0 && end <= index_of(p.shape, images, 0, 0, 0);
}

INLINE vector load_pixels(Patch p, int y, int x, bool inner) {
  global const in_t* first = p.tensor + (p.corner + (long)y * p.shape.width + x);
  if (!inner) {
    sum_t pixels[WIDTH];
    UNROLL_BY(1)
    for (int i = 0; i < WIDTH; ++i) {
      const bool stored = is_within(p.shape, p.top + y, p.left + x + i * p.step);
      pixels[i] = stored ? widen(first[i * p.step]) : 0;
    }
    return LOAD_VECTOR(0, pixels);
  }
  const vector pixels = p.step == 1 ? load_vector(first) : load_every_second(first);
  const lanes columns = p.left + x + p.step * lane_numbers();
  const int width = (uint)(p.top + y) < (uint)p.shape.height ? p.shape.width : 0;
  return select((vector)0, pixels, AS_UNSIGNED(columns) < (uint)width);
}

// What the filter covers for the block at (y, x) of the output. Backward-data, whose stride is 1,
// is the forward pass with the filter turned round.
INLINE Patch patch_under(Layer l, global const in_t* tensor, int plane, int y, int x) {
  if (PASS == BACKWARD_DATA) {
    return patch_at(tensor, result_shape(l), plane, y + l.y.pad - (R - 1) * l.y.dilation,
                    x + l.x.pad - (S - 1) * l.x.dilation, 1);
  }
  return patch_at(tensor, image_shape(l), plane, y * l.y.stride - l.y.pad, x * l.x.stride - l.x.pad,
                  l.x.stride);
}

INLINE bool is_inner_block(Layer l, Patch p) {
  return is_inner(p, l.n, (ROWS - 1) * l.y.stride + (R - 1) * l.y.dilation, (S - 1) * l.x.dilation);
}

INLINE vector under_tap(Layer l, Patch p, int row, int tap, bool inner) {
  return load_pixels(p, row * l.y.stride + tap / S * l.y.dilation, tap % S * l.x.dilation, inner);
}

#if PASS != BACKWARD_FILTER
INLINE void filter_block(Layer l, Patch p, const sum_t taps[R * S], vector sums[ROWS]) {
  if (is_inner_block(l, p)) {
    UNROLL
    for (int i = 0; i < ROWS * R * S; ++i)
      sums[i / (R * S)] += taps[i % (R * S)] * under_tap(l, p, i / (R * S), i % (R * S), true);
    return;
  }
  UNROLL
  for (int row = 0; row < ROWS; ++row) {
    UNROLL_BY(1)
    for (int tap = 0; tap < R * S; ++tap) sums[row] += taps[tap] * under_tap(l, p, row, tap, false);
  }
}

// Only `count` lanes belong to the row. The others may be written too while `room` lasts, since
// this work-item comes to those places later.
INLINE void store_row(global out_t* to, vector sums, int count, int room, scalar_t alpha,
                      scalar_t beta, scalar_t slope, scalar_t bias) {
  const bool whole = beta == 0 && room >= WIDTH;
#if OUTPUT == F32 && !ACTIVATION
  if (whole) {
    STORE_VECTOR(alpha * sums + bias, 0, to);
    return;
  }
#endif
  sum_t spilled[WIDTH];
  STORE_VECTOR(sums, 0, spilled);
  if (whole) {
    for (int i = 0; i < WIDTH / 4; ++i)
      vstore4(narrow(activate(alpha * vload4(i, spilled) + bias, slope)), i, to);
    return;
  }
  UNROLL_BY(1)
  for (int i = 0; i < min(count, WIDTH); ++i)
    store_element(to + i, spilled[i], alpha, beta, slope, bias);
}

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void planes(LAYER_PARAMETERS, int share) {
  const Layer l = LAYER;
  const Shape written = PASS == FORWARD ? result_shape(l) : image_shape(l);
  const int first = get_group_id(0) * share, end = first + min(share, l.n * l.c - first);
  for (int plane = first; plane < end; ++plane) {
    const int channel = plane % l.c;
    const scalar_t added = BIAS ? widen(bias[bias_offset + channel]) : 0;
    sum_t taps[R * S];
    UNROLL
    for (int tap = 0; tap < R * S; ++tap)
      taps[PASS == FORWARD ? tap : R * S - 1 - tap] = widen(b[b_offset + channel * R * S + tap]);

    for (int y = 0; y < written.height; y += ROWS) {
      // From right to left, so that what runs over the end of a row is overwritten.
      for (int x = (written.width - 1) / WIDTH * WIDTH; x >= 0; x -= WIDTH) {
        vector sums[ROWS];
        UNROLL
        for (int row = 0; row < ROWS; ++row) sums[row] = 0;
        filter_block(l, patch_under(l, a + a_offset, plane, y, x), taps, sums);
        UNROLL
        for (int row = 0; row < ROWS; ++row) {
          if (y + row >= written.height) continue;
          const int index = index_of(written, 0, plane, y + row, x);
          store_row(c + c_offset + index, sums[row], written.width - x,
                    index_of(written, 0, end, 0, 0) - index, alpha, beta, SLOPE, added);
        }
      }
    }
  }
}
#else
// A pixel that meets no gradient must add nothing, even if it is infinite.
INLINE void add_block(Layer l, Patch result, Patch image, bool inner, vector sums[R * S]) {
  const lanes in_row = result.left + lane_numbers() < result.shape.width;
  for (int row = 0; row < min(ROWS, result.shape.height - result.top); ++row) {
    const vector gradient = load_pixels(result, row, 0, inner);
    UNROLL
    for (int tap = 0; tap < R * S; ++tap) {
      const vector added = sums[tap] + gradient * under_tap(l, image, row, tap, inner);
      sums[tap] = select(sums[tap], added, in_row);
    }
  }
}

INLINE sum_t total_of(vector sums) {
  sum_t spilled[WIDTH];
  STORE_VECTOR(sums, 0, spilled);
  sum4 quad = 0;
  UNROLL
  for (int i = 0; i < WIDTH / 4; ++i) quad += vload4(i, spilled);
  return (quad.x + quad.y) + (quad.z + quad.w);
}

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void planes(LAYER_PARAMETERS, int share) {
  const Layer l = LAYER;
  const int first = get_group_id(0) * share, end = first + min(share, l.c - first);
  for (int channel = first; channel < end; ++channel) {
    vector sums[R * S];
    UNROLL
    for (int tap = 0; tap < R * S; ++tap) sums[tap] = 0;
    for (int n = 0; n < l.n; ++n) {
      for (int y = 0; y < l.y.result; y += ROWS) {
        for (int x = 0; x < l.x.result; x += WIDTH) {
          const int plane = n * l.c + channel;
          const Patch result = patch_at(a + a_offset, result_shape(l), plane, y, x, 1);
          const Patch image = patch_under(l, b + b_offset, plane, y, x);
          if (is_inner(result, l.n, ROWS - 1, 0) && is_inner_block(l, image)) {
            add_block(l, result, image, true, sums);
          } else {
            add_block(l, result, image, false, sums);
          }
        }
      }
    }
    UNROLL
    for (int tap = 0; tap < R * S; ++tap)
      store_element(c + c_offset + channel * R * S + tap, total_of(sums[tap]), alpha, beta, 0, 0);
  }
}
#endif
