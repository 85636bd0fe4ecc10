// The simplest convolution: a work-item computes one element of what the pass writes.

INLINE sum_t forward(Layer l, int4 at, global const in_t* image, global const in_t* filter) {
  const int inputs = l.c / l.groups, first = at.s1 / (l.k / l.groups) * inputs;
  sum_t sum = 0;
  for (int r = 0; r < l.y.filter; ++r) {
    for (int s = 0; s < l.x.filter; ++s) {
      const int y = at.s2 * l.y.stride + r * l.y.dilation - l.y.pad;
      const int x = at.s3 * l.x.stride + s * l.x.dilation - l.x.pad;
      if (!is_within(image_shape(l), y, x)) continue;
      for (int i = 0; i < inputs; ++i) {
        sum += widen(image[index_of(image_shape(l), at.s0, first + i, y, x)]) *
               widen(filter[index_of(filter_shape(l), at.s1, i, r, s)]);
      }
    }
  }
  return sum;
}

INLINE sum_t backward_data(Layer l, int4 at, global const in_t* result, global const in_t* filter) {
  const int inputs = l.c / l.groups, outputs = l.k / l.groups, first = at.s1 / inputs * outputs;
  sum_t sum = 0;
  for (int r = 0; r < l.y.filter; ++r) {
    for (int s = 0; s < l.x.filter; ++s) {
      const int y = at.s2 + l.y.pad - r * l.y.dilation, x = at.s3 + l.x.pad - s * l.x.dilation;
      const int p = y / l.y.stride, q = x / l.x.stride;
      if (p * l.y.stride != y || q * l.x.stride != x || !is_within(result_shape(l), p, q)) continue;
      for (int o = first; o < first + outputs; ++o) {
        sum += widen(result[index_of(result_shape(l), at.s0, o, p, q)]) *
               widen(filter[index_of(filter_shape(l), o, at.s1 % inputs, r, s)]);
      }
    }
  }
  return sum;
}

INLINE sum_t backward_filter(Layer l, int4 at, global const in_t* result,
                             global const in_t* image) {
  const int input = at.s0 / (l.k / l.groups) * (l.c / l.groups) + at.s1;
  sum_t sum = 0;
  for (int n = 0; n < l.n; ++n) {
    for (int p = 0; p < l.y.result; ++p) {
      for (int q = 0; q < l.x.result; ++q) {
        const int y = p * l.y.stride + at.s2 * l.y.dilation - l.y.pad;
        const int x = q * l.x.stride + at.s3 * l.x.dilation - l.x.pad;
        if (!is_within(image_shape(l), y, x)) continue;
        sum += widen(result[index_of(result_shape(l), n, at.s0, p, q)]) *
               widen(image[index_of(image_shape(l), n, input, y, x)]);
      }
    }
  }
  return sum;
}

kernel void convolve(LAYER_PARAMETERS, int elements) {
  const Layer l = LAYER;
  if (get_global_id(0) >= elements) return;
  a += a_offset;
  b += b_offset;
  const Shape written = PASS == FORWARD         ? result_shape(l)
                        : PASS == BACKWARD_DATA ? image_shape(l)
                                                : filter_shape(l);
  const int4 at = place_of(written, get_global_id(0));
  const sum_t sum = PASS == FORWARD         ? forward(l, at, a, b)
                    : PASS == BACKWARD_DATA ? backward_data(l, at, a, b)
                                            : backward_filter(l, at, a, b);
  store_element(c + c_offset + get_global_id(0), sum, alpha, beta, SLOPE,
                BIAS ? widen(bias[bias_offset + at.s1]) : 0);
}
