// A convolution's tensors seen as the matrices of a product, with the functions of
// gemm/common/strided.cl.
//
// A row or column index is a number of up to three digits, such as (x, y, image) for a pixel or
// (x, y, channel) for a filter tap. Each digit moves through the tensor by a fixed step, so an
// element lies at the sum of the origin, its row's spot and its column's spot. Outside the height
// and width is padding, which reads as zero and is never written.
//
// Parameters  A_WINDOW, B_WINDOW, C_WINDOW, GEOMETRY_PARAMETERS  written by the host

typedef struct {
  int offset, y, x;
} Spot;

// Dividing by the radix is a multiplication and a shift.
typedef struct {
  int radix, multiplier, shift;
  Spot step;
} Digit;

typedef struct {
  int count;
  Digit digits[3];  // the fastest first; the last has no radix
} Axis;

typedef struct {
  Axis rows, columns;  // an operand's columns are K
  Spot origin;
  int group_stride, elements;
  bool bounded;  // whether any of it is padding
  int height, width;
} Window;

// Spots in the padding may lie past what an int holds, and are not used.
INLINE Spot plus(Spot a, Spot b) {
  const Spot sum = {(uint)a.offset + b.offset, (uint)a.y + b.y, (uint)a.x + b.x};
  return sum;
}

INLINE Spot spot_at(Axis axis, uint index) {
  Spot spot = {0, 0, 0};
  UNROLL
  for (int i = 0; i < 3; ++i) {
    if (i >= axis.count) continue;
    const Digit digit = axis.digits[i];
    const uint rest = i + 1 < axis.count ? mul_hi(index, (uint)digit.multiplier) >> digit.shift : 0;
    const uint value = index - rest * digit.radix;
    const Spot move = {value * digit.step.offset, value * digit.step.y, value * digit.step.x};
    spot = plus(spot, move);
    index = rest;
  }
  return spot;
}

INLINE Spot spot_in(Window window, int row, int column) {
  return plus(plus(window.origin, spot_at(window.rows, row)), spot_at(window.columns, column));
}

INLINE bool is_inside(Window window, int row, int column) {
  const Spot spot = spot_in(window, row, column);
  return !window.bounded || (((uint)spot.y < (uint)window.height) & ((uint)spot.x < (uint)window.width));
}

typedef struct {
  global const in_t* data;
  int size, first_k;
  bool k_major, aligned;
  Window window;
} Operand;

typedef struct {
  global out_t* data;
  int rows, columns;
  scalar_t alpha, beta;
  global const bias_t* bias;
  Window window;
} Output;

#define OPERAND_A {a_data + a_offset, m, 0, A_K_MAJOR, A_ALIGNED, A_WINDOW}
#define OPERAND_B {b_data + b_offset, n, 0, B_K_MAJOR, B_ALIGNED, B_WINDOW}
#define OUTPUT_C {c_data + c_offset, m, n, alpha, beta, bias + bias_offset, C_WINDOW}

INLINE int index_in(Operand from, int row, int k) { return spot_in(from.window, row, from.first_k + k).offset; }
INLINE bool is_stored(Operand from, int row, int k) { return is_inside(from.window, row, from.first_k + k); }

// The matrices of the batch are the groups of channels.
INLINE Operand part_of(Operand whole, int matrix, int first_k) {
  whole.window.origin.offset += matrix * whole.window.group_stride;
  whole.first_k += first_k;
  return whole;
}

INLINE int output_index(Output c, int row, int column) { return spot_in(c.window, row, column).offset; }
INLINE bool has_output(Output c, int row, int column) { return is_inside(c.window, row, column); }

INLINE bool is_contiguous(Output c, int row, int column, int count) {
  return !c.window.bounded && c.window.columns.digits[0].step.offset == 1 &&
         (c.window.columns.count == 1 ||
          column % c.window.columns.digits[0].radix + count <= c.window.columns.digits[0].radix);
}

INLINE Output matrix_of(Output whole, int matrix) {
  whole.window.origin.offset += matrix * whole.window.group_stride;
  if (BIAS) whole.bias += matrix * (BIAS == BIAS_PER_ROW ? whole.rows : whole.columns);
  return whole;
}
