// ResNet's pooling, with one output for each work-item. Images are f32 with their channels first,
// or with HALF, f16 with their channels last.
#ifdef HALF
typedef half Element;
#define LOAD(array, at) vload_half(at, array)
#define STORE(array, at, value) vstore_half(value, at, array)
#define DEPTH channels
#else
typedef float Element;
#define LOAD(array, at) array[at]
#define STORE(array, at, value) array[at] = (value)
#define DEPTH 1
#endif

// A window of 3 by 3, with a stride of 2 and padding of 1, on square planes of an even side. The
// work-items span a row, the rows and the planes.
kernel void max_pool(global Element* out, global const Element* in, int channels, int side) {
  const int at = get_global_id(0), x = at / DEPTH, channel = at % DEPTH, y = get_global_id(1);
  const size_t plane = get_global_id(2);
  float top = -INFINITY;
  for (int dy = -1; dy <= 1; ++dy) {
    const size_t row = (plane * side + max(2 * y + dy, 0)) * side;
    for (int dx = -1; dx <= 1; ++dx)
      top = max(top, LOAD(in, (row + max(2 * x + dx, 0)) * DEPTH + channel));
  }
  STORE(out, (plane * (side / 2) + y) * get_global_size(0) + at, top);
}

kernel void mean_pool(global Element* out, global const Element* in, int channels, int pixels) {
  const size_t at = get_global_id(0), first = at / DEPTH * pixels * DEPTH + at % DEPTH;
  float sum = 0;
  for (int i = 0; i < pixels; ++i) sum += LOAD(in, first + i * DEPTH);
  STORE(out, at, sum / pixels);
}
