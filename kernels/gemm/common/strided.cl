// Operands and outputs that are matrices. conv/implicit/windows.cl offers the same functions for
// those that are windows onto a convolution's tensors.
//
// Parameters  FIXED_LDA, FIXED_LDB  a leading dimension that is compiled in, or 0
//             A_CODED, B_CODED      the operand holds weights of another type. See gemm/weights
//             PANEL                 the width of B's panels, if it is prepared so. See panels.cl
//             A_IN_IMAGE, B_IN_IMAGE  the operand lies in an image. See images.cl

typedef struct {
  global const in_t* data;
  int first, size, ld, stride;
  flag k_major, aligned, in_panels, coded;
#if WEIGHTS
  global const ushort* codes;  // in place of `data`. `ld` and `stride` then count these
  int first_k, filling;
#elif A_IN_IMAGE || B_IN_IMAGE
  flag in_image, filling;  // `first` and `stride` then count its lines
#endif
} Operand;

typedef struct {
  global out_t* data;
  int first, rows, columns, ld, stride, filling;
  scalar_t alpha, beta, slope, more_filling;
  global const bias_t* bias;
#if SCALE
  global const float* scale;
#endif
} Output;

#ifdef PANEL
#define B_IN_PANELS 1
#else
#define B_IN_PANELS 0
#define PANEL 1
#endif

#define A_SHAPE m, FIXED_LDA ? FIXED_LDA : lda, a_stride, A_K_MAJOR, A_ALIGNED, 0
#define B_SHAPE n, FIXED_LDB ? FIXED_LDB : ldb, b_stride, B_K_MAJOR, B_ALIGNED, B_IN_PANELS
#define CODES_AT(data, offset) (data + BLOCK_HALVES * (offset / BLOCK_VALUES))
#if A_CODED
#define OPERAND_A {0, 0, A_SHAPE, 1, CODES_AT(a_data, a_offset)}
#elif A_IN_IMAGE
#define OPERAND_A {0, 0, A_SHAPE, 0, 1}
#else
#define OPERAND_A {VIEW(a_data, a_offset), A_SHAPE, 0}
#endif
#if B_CODED
#define OPERAND_B {0, 0, B_SHAPE, 1, CODES_AT(b_data, b_offset)}
#elif B_IN_IMAGE
#define OPERAND_B {0, 0, B_SHAPE, 0, 1}
#else
#define OPERAND_B {VIEW(b_data, b_offset), B_SHAPE, 0}
#endif

#define GEOMETRY_PARAMETERS int lda, int a_stride, int ldb, int b_stride, int ldc, int c_stride
#define OUTPUT_C           \
  {VIEW(c_data, c_offset), \
   m,                      \
   n,                      \
   ldc,                    \
   c_stride,               \
   0,                      \
   alpha,                  \
   beta,                   \
   SLOPE,                  \
   0,                      \
   bias + bias_offset SCALE_FROM_PARAMETERS}

INLINE int index_in(Operand from, int row, int k) {
  if (from.in_panels) return ((uint)row / PANEL * from.ld + k) * PANEL + (uint)row % PANEL;
  return from.k_major ? row * from.ld + k : k * from.ld + row;
}

// Whether the element is stored, and is not a zero of padding.
INLINE bool is_stored(Operand from, int row, int k) { return true; }

INLINE Operand part_of(Operand whole, int matrix, int first_k) {
#if WEIGHTS
  if (whole.coded) {
    // A part may start within a block.
    whole.codes += matrix * whole.stride + (BLOCK_VALUES > 1 ? 0 : index_in(whole, 0, first_k));
    whole.first_k += first_k;
    return whole;
  }
#elif A_IN_IMAGE || B_IN_IMAGE
  if (whole.in_image) {
    whole.first += matrix * whole.stride + first_k;
    return whole;
  }
#endif
  MOVE(whole, matrix * whole.stride + index_in(whole, 0, first_k));
  SEAL("l", whole.data);
  return whole;
}

INLINE int output_index(Output c, int row, int column) { return row * c.ld + column; }
INLINE int bias_index(Output c, int line) { return line; }
INLINE bool has_output(Output c, int row, int column) { return true; }

// Whether `count` columns lie side by side.
INLINE bool is_contiguous(Output c, int row, int column, int count) { return true; }

INLINE Output matrix_of(Output whole, int matrix) {
  MOVE(whole, matrix * whole.stride);
  return whole;
}
