// Loads and stores for kernels that work on one channel of a pixel, or on a quad of its channels.
//
// Parameters  CHANNELS               1 or 4
//             C_ALIGNED, IN_ALIGNED  quads of channels are aligned

#if CHANNELS == 4
typedef sum4 value;
INLINE value load(global const in_t* from) {
  return widen4(IN_ALIGNED ? *(global const in4*)from : vload4(0, from));
}
#define CHANNEL(v, i) ELEMENT(v, i)
#else
typedef sum_t value;
INLINE value load(global const in_t* from) { return widen(*from); }
#define CHANNEL(v, i) (v)
#endif

// `corner` is the index of pixel (top, left), which may itself be padding.
INLINE value load_pixel(global const in_t* tensor, Shape s, int corner, int top, int left, int y,
                        int x) {
  return is_within(s, top + y, left + x) ? load(tensor + (corner + index_of(s, 0, 0, y, x)))
                                         : (value)0;
}

INLINE void store(global out_t* to, value sum, scalar_t alpha, scalar_t beta, scalar_t slope,
                  value bias) {
#if CHANNELS == 4
  sum = alpha * sum + bias;
  if (beta != 0) sum += beta * widen4(vload4(0, to));
  if (C_ALIGNED) {
    store_words(to, narrow(activate(sum, slope)));
  } else {
    vstore4(narrow(activate(sum, slope)), 0, to);
  }
#else
  store_element(to, sum, alpha, beta, slope, bias);
#endif
}

// Finishes a filter's gradient whose sums were split. `parts` holds one whole filter for each.
kernel void add_parts(LAYER_PARAMETERS, global const sum_t* parts, int splits) {
  const Layer l = LAYER;
  const int index = get_global_id(0), elements = l.k * (l.c / l.groups) * l.y.filter * l.x.filter;
  if (index >= elements) return;
  sum_t sum = 0;
  UNROLL_BY(8)
  for (int split = 0; split < splits; ++split) sum += parts[split * elements + index];
  store_element(c + c_offset + index, sum, alpha, beta, 0, 0);
}
