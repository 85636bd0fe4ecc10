// ResNet's pooling. max_pool has a window of 3 by 3, a stride of 2 and padding of 1, and takes
// square images of an even side. Its last range of work-items spans the rows of all images.

float8 larger(float8 a, float8 b) { return a > b ? a : b; }

#ifdef HALF
// Images are f16 with their channels last. A work-item gives eight channels of one pixel.

kernel void max_pool(global half* out, global const half* in) {
  const int depth = get_global_size(0), side = get_global_size(1), channel = get_global_id(0);
  const int x = get_global_id(1);
  const long row = get_global_id(2);
  float8 top = -INFINITY;
  for (int dy = row % side == 0 ? 0 : -1; dy <= 1; ++dy) {
    const long start = (2 * row + dy) * 2 * side;
    for (int dx = -1; dx <= 1; ++dx)
      top = larger(top, vloada_half8((start + max(2 * x + dx, 0)) * depth + channel, in));
  }
  vstorea_half8(top, (row * side + x) * depth + channel, out);
}

kernel void mean_pool(global half* out, global const half* in, int pixels) {
  const size_t depth = get_global_size(0), channel = get_global_id(0), image = get_global_id(1);
  float8 sums = 0;
  for (int i = 0; i < pixels; ++i) sums += vloada_half8((image * pixels + i) * depth + channel, in);
  vstorea_half8(sums / pixels, image * depth + channel, out);
}

#else
// Images are f32 with their channels first.

// A work-item gives eight pixels of a row.
kernel void max_pool(global float8* out, global const float16* in) {
  const int length = get_global_size(0), x = get_global_id(0);
  const long row = get_global_id(1);
  float8 top = -INFINITY;
  for (int dy = row % (8 * length) == 0 ? 0 : -1; dy <= 1; ++dy) {
    global const float16* at = in + (2 * row + dy) * length + x;
    const float8 middles = (*at).even, rights = (*at).odd;
    const float8 lefts = (float8)(x == 0 ? -INFINITY : at[-1].sf, rights.s012, rights.s3456);
    top = larger(larger(top, lefts), larger(middles, rights));
  }
  out[row * length + x] = top;
}

kernel void mean_pool(global float* out, global const float* in, int pixels) {
  const size_t plane = get_global_id(1) * get_global_size(0) + get_global_id(0);
  float sum = 0;
  for (int i = 0; i < pixels; ++i) sum += in[plane * pixels + i];
  out[plane] = sum / pixels;
}
#endif
