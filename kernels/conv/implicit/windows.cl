// A convolution's tensors seen as the matrices of a product, with the functions of
// gemm/common/strided.cl.
//
// A row or column index is a number of up to three digits, such as (x, y, image) for a pixel or
// (x, y, channel) for a filter tap. Each digit moves through the tensor by a fixed step, so an
// element lies at the sum of the origin, its row's spot and its column's spot. Outside the height
// and width is padding, which reads as zero and is never written.
//
// Parameters  A_WINDOW, B_WINDOW, C_WINDOW, GEOMETRY_PARAMETERS  written by the host
//             BIAS_SHARING  for backward-data's phases, which are further rows or columns of one
//                           channel: how many of those come in a run, and how many channels there
//                           are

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
  Digit low, middle, high;  // the last that counts has no radix
} Axis;

typedef struct {
  int group_stride, elements;  // those from the last group's start on
  flag bounded;                // whether any of it is padding
  int height, width;
  Axis rows, columns;  // an operand's columns are K
  Spot origin;
} Window;

// Spots in the padding may lie past what an int holds, and are not used.
INLINE Spot plus(Spot a, Spot b) {
  const Spot sum = {(uint)a.offset + b.offset, (uint)a.y + b.y, (uint)a.x + b.x};
  return sum;
}

INLINE uint above(const Digit* digit, uint index) {
  return mul_hi(index, (uint)digit->multiplier) >> digit->shift;
}

INLINE Spot steps(const Digit* digit, uint count) {
  const Spot move = {count * digit->step.offset, count * digit->step.y, count * digit->step.x};
  return move;
}

// NVIDIA's compiler keeps a window in registers only if it holds no array, and no loop changes a
// struct that points to it.
INLINE Spot spot_at(const Axis* axis, uint index) {
  const uint second = axis->count > 1 ? above(&axis->low, index) : 0;
  const uint third = axis->count > 2 ? above(&axis->middle, second) : 0;
  return plus(plus(steps(&axis->low, index - second * axis->low.radix),
                   steps(&axis->middle, second - third * axis->middle.radix)),
              steps(&axis->high, third));
}

INLINE Spot sealed(const Window* window, Spot spot) {
  SEAL("r", spot.offset);
  if (window->bounded) {
    SEAL("r", spot.y);
    SEAL("r", spot.x);
  }
  return spot;
}

INLINE Spot spot_in(const Window* window, int row, int column) {
  return plus(sealed(window, plus(window->origin, spot_at(&window->rows, row))),
              sealed(window, spot_at(&window->columns, column)));
}

INLINE bool is_inside(const Window* window, int row, int column) {
  if (!window->bounded) return true;
  const Spot spot = spot_in(window, row, column);
  return ((uint)spot.y < (uint)window->height) & ((uint)spot.x < (uint)window->width);
}

typedef struct {
  global const in_t* data;
  int first, size, first_k, filling;
  flag k_major, aligned;
  const Window* window;
} Operand;

typedef struct {
  global out_t* data;
  int first, rows, columns, filling;
  scalar_t alpha, beta, slope, more_filling;
  global const bias_t* bias;
  const Window* window;
#ifdef BIAS_SHARING
  uint bias_run, biases;
#endif
} Output;

#define OPERAND_A {VIEW(a_data, a_offset), m, 0, 0, A_K_MAJOR, A_ALIGNED, &(private Window)A_WINDOW}
#define OPERAND_B {VIEW(b_data, b_offset), n, 0, 0, B_K_MAJOR, B_ALIGNED, &(private Window)B_WINDOW}
#define C_FIELDS                                                              \
  VIEW(c_data, c_offset), m, n, 0, alpha, beta, SLOPE, 0, bias + bias_offset, \
      &(private Window)C_WINDOW

#ifdef BIAS_SHARING
#define OUTPUT_C {C_FIELDS, BIAS_SHARING}
INLINE int bias_index(Output c, int line) { return line / c.bias_run % c.biases; }
INLINE int bias_count(Output c) { return c.biases; }
#else
#define OUTPUT_C {C_FIELDS}
INLINE int bias_index(Output c, int line) { return line; }
INLINE int bias_count(Output c) { return BIAS == BIAS_PER_ROW ? c.rows : c.columns; }
#endif

INLINE int index_in(Operand from, int row, int k) {
  return spot_in(from.window, row, from.first_k + k).offset;
}
INLINE bool is_stored(Operand from, int row, int k) {
  return is_inside(from.window, row, from.first_k + k);
}

// The matrices of the batch are the groups of channels.
INLINE Operand part_of(Operand whole, int matrix, int first_k) {
  MOVE(whole, matrix * whole.window->group_stride);
  SEAL("l", whole.data);
  whole.first_k += first_k;
  return whole;
}

INLINE int output_index(Output c, int row, int column) {
  return spot_in(c.window, row, column).offset;
}
INLINE bool has_output(Output c, int row, int column) { return is_inside(c.window, row, column); }

INLINE bool is_contiguous(Output c, int row, int column, int count) {
  const Axis* axis = &c.window->columns;
  return !c.window->bounded && axis->low.step.offset == 1 &&
         (axis->count == 1 || column % axis->low.radix + count <= axis->low.radix);
}

INLINE Output matrix_of(Output whole, int matrix) {
  MOVE(whole, matrix * whole.window->group_stride);
  if (BIAS) whole.bias += matrix * bias_count(whole);
  return whole;
}
