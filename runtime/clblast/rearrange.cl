// Moves operands between the shapes that CLBlast allows and those that our kernels take. A
// work-item writes one element.
//
// Parameters  BYTES  of an element: 2, 4 or 8. Halves are worked on as floats.

#if BYTES == 8
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double stored_t;
typedef double work_t;
#define from_bits(bits) as_double(bits)
#else
typedef float work_t;
#define from_bits(bits) as_float((uint)(bits))
#endif

#if BYTES == 2
typedef ushort stored_t;
#define load(from, at) vload_half(at, (global const half*)(from))
#define store(value, to, at) vstore_half_rte(value, at, (global half*)(to))
#else
#define load(from, at) (from)[at]
#define store(value, to, at) (to)[at] = (value)
#endif

#if BYTES == 4
typedef float stored_t;
#endif

// One product of a batch: where its A, B and C start, and the bits of its scalars.
typedef struct {
  ulong offsets[3];
  ulong alpha, beta;
} Member;

// Copies each member's A or B into a dense batch.
kernel void gather(global const Member* members, int operand, global const stored_t* from, long ld,
                   int lines, int length, global work_t* to, long to_offset, long elements) {
  if (get_global_id(0) >= elements) return;
  const int i = get_global_id(0), line = i / length;
  const long start = members[line / lines].offsets[operand];
  to[to_offset + i] = load(from, start + line % lines * ld + i % length);
}

// Scales a dense batch of products, and adds each to its member's C.
kernel void scatter(global const Member* members, global const work_t* from, long from_offset,
                    global stored_t* to, long ld, int lines, int length, long elements) {
  if (get_global_id(0) >= elements) return;
  const int i = get_global_id(0), line = i / length;
  global const Member* member = members + line / lines;
  const long at = member->offsets[2] + line % lines * ld + i % length;
  const work_t alpha = from_bits(member->alpha), beta = from_bits(member->beta);
  work_t value = alpha == 0 ? 0 : alpha * from[from_offset + i];
  if (beta != 0) value += beta * load(to, at);
  store(value, to, at);
}

// Turns each plane of a filter by half a turn.
kernel void flip(global const stored_t* from, long from_offset, int plane, global stored_t* to,
                 long elements) {
  if (get_global_id(0) >= elements) return;
  const int i = get_global_id(0);
  to[i] = from[from_offset + (i - i % plane) + (plane - 1 - i % plane)];
}

// Makes each image a matrix, with a row for each of a filter's taps and a column for each output
// pixel. With `flipped`, each plane's taps come in reverse.
kernel void unfold(global const stored_t* from, long from_offset, int flipped, int height,
                   int filter_height, int result_height, int stride_y, int dilation_y, int pad_y,
                   int width, int filter_width, int result_width, int stride_x, int dilation_x,
                   int pad_x, global stored_t* to, long elements) {
  if (get_global_id(0) >= elements) return;
  const int i = get_global_id(0), pixels = result_height * result_width;
  const int taps = filter_height * filter_width, row = i / pixels, pixel = i % pixels;
  const int tap = flipped ? taps - 1 - row % taps : row % taps;
  const int y = pixel / result_width * stride_y + tap / filter_width * dilation_y - pad_y;
  const int x = pixel % result_width * stride_x + tap % filter_width * dilation_x - pad_x;
  const bool inside = y >= 0 && y < height && x >= 0 && x < width;
  to[i] = inside ? from[from_offset + ((long)(row / taps) * height + y) * width + x] : 0;
}
