// Operands and outputs that are matrices. conv/implicit/windows.cl offers the same functions for
// those that are windows onto a convolution's tensors.
//
// Parameters  FIXED_LDA, FIXED_LDB  a leading dimension that is compiled in, or 0

typedef struct {
  global const in_t* data;
  int first, size, ld, stride;
  flag k_major, aligned;
} Operand;

typedef struct {
  global out_t* data;
  int first, rows, columns, ld, stride, filling;
  scalar_t alpha, beta;
  global const bias_t* bias;
} Output;

#define GEOMETRY_PARAMETERS int lda, int a_stride, int ldb, int b_stride, int ldc, int c_stride
#define OPERAND_A \
  {VIEW(a_data, a_offset), m, FIXED_LDA ? FIXED_LDA : lda, a_stride, A_K_MAJOR, A_ALIGNED}
#define OPERAND_B \
  {VIEW(b_data, b_offset), n, FIXED_LDB ? FIXED_LDB : ldb, b_stride, B_K_MAJOR, B_ALIGNED}
#define OUTPUT_C {VIEW(c_data, c_offset), m, n, ldc, c_stride, 0, alpha, beta, bias + bias_offset}

INLINE int index_in(Operand from, int row, int k) {
  return from.k_major ? row * from.ld + k : k * from.ld + row;
}

// Whether the element is stored, and is not a zero of padding.
INLINE bool is_stored(Operand from, int row, int k) { return true; }

INLINE Operand part_of(Operand whole, int matrix, int first_k) {
  MOVE(whole, matrix * whole.stride + index_in(whole, 0, first_k));
  SEAL("l", whole.data);
  return whole;
}

INLINE int output_index(Output c, int row, int column) { return row * c.ld + column; }
INLINE bool has_output(Output c, int row, int column) { return true; }

// Whether `count` columns lie side by side.
INLINE bool is_contiguous(Output c, int row, int column, int count) { return true; }

INLINE Output matrix_of(Output whole, int matrix) {
  MOVE(whole, matrix * whole.stride);
  return whole;
}
