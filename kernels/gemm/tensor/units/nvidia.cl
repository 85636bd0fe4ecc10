// NVIDIA's tensor cores through mma.sync, from Turing (sm_75) on. See pipeline.cl.

#define BLOCK_SUMS 8

#if INPUT == F64
typedef double word;
#define HALVES 1
#define WORD_RESULT "=d"
#define READ_WORD "ld.shared.f64 %0, [%1];"
#else
typedef uint word;
#define HALVES 2
#define WORD_RESULT "=r"
#define READ_WORD "ld.shared.b32 %0, [%1];"
#endif

// A lane's share of 16 rows by 32 bytes of K: [upper or lower 8 rows][half of K].
typedef struct {
  word words[2][HALVES];
} Fragment;
typedef Fragment RowFragment;
typedef Fragment ColumnFragment;

// For the types and layouts that ldmatrix does not take.
INLINE Fragment read_singly(Address start, Slice slice, int row, int k) {
  const uint lane = get_local_id(0) % 32;
  Fragment fragment;
  UNROLL
  for (int i = 0; i < 2 * HALVES; ++i) {
    ASM(READ_WORD : WORD_RESULT(fragment.words[i % 2][i / 2]) : "r"(
        start + place_of(slice, row + i % 2 * 8 + lane / 4, k + i / 2 * 4 + lane % 4)));
  }
  return fragment;
}

#define READ_MATRICES(variant, into, address)                                                     \
  ASM("ldmatrix.sync.aligned.m8n8.x4" variant ".shared.b16 {%0,%1,%2,%3}, [%4];" : "=r"(into[0]), \
      "=r"(into[1]), "=r"(into[2]), "=r"(into[3]) : "r"(address))

// Four matrices of 8 rows by 16 bytes, in the order in which mma.sync wants their registers: A's
// go down first, and B's along K. Each 8 lanes point to the lines of one.
INLINE Fragment read_fragment(Address start, Slice slice, int row, int k, bool down_first) {
  if (BYTES == 8 || (BYTES == 4 && !slice.k_major)) return read_singly(start, slice, row, k);
  const uint lane = get_local_id(0) % 32, line = lane % 8;
  const uint lower = down_first ? lane / 8 % 2 : lane / 16;
  const uint later = down_first ? lane / 16 : lane / 8 % 2;
  const Address mine = start + place_of(slice, row + lower * 8 + (slice.k_major ? line : 0),
                                        k + later * 16 / BYTES + (slice.k_major ? 0 : line));
  uint words[4];
  if (slice.k_major) {
    READ_MATRICES("", words, mine);
  } else {
    READ_MATRICES(".trans", words, mine);
  }
  Fragment fragment;
  UNROLL
  for (int i = 0; i < 2 * HALVES; ++i)
    fragment.words[i % 2][i / 2] = words[down_first ? i : i % 2 * 2 + i / 2];
  return fragment;
}

#define read_rows(start, slice, row, k) read_fragment(start, slice, row, k, true)
#define read_columns(start, slice, row, k) read_fragment(start, slice, row, k, false)

#if INPUT == F16
#define MMA_SHAPE "m16n8k16.row.col.f32.f16.f16.f32"
#elif INPUT == BF16
#define MMA_SHAPE "m16n8k16.row.col.f32.bf16.bf16.f32"
#elif INPUT == TF32
#define MMA_SHAPE "m16n8k8.row.col.f32.tf32.tf32.f32"
#else
#define MMA_SHAPE "m16n8k32.row.col.s32.s8.s8.s32"
#endif

#define FOUR_SUMS(c) SUM_OPERAND(c[0]), SUM_OPERAND(c[1]), SUM_OPERAND(c[2]), SUM_OPERAND(c[3])

// Adds the products of 16 rows and 8 columns.
INLINE void multiply_half(Fragment a, const word* b, sum_t* c) {
#if INPUT == F64 && PTX_LEVEL >= 90
  ASM("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5}, {%6}, "
      "{%0,%1,%2,%3};" : FOUR_SUMS(c) : "d"(a.words[0][0]),
      "d"(a.words[1][0]), "d"(b[0]));
#elif INPUT == F64
  UNROLL
  for (int lower = 0; lower < 2; ++lower) {
    ASM("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};" : "+d"(
            c[lower * 2]),
        "+d"(c[lower * 2 + 1]) : "d"(a.words[lower][0]), "d"(b[0]));
  }
#elif PTX_LEVEL >= 80
  ASM("mma.sync.aligned." MMA_SHAPE
      " {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};" : FOUR_SUMS(c) : "r"(a.words[0][0]),
      "r"(a.words[1][0]), "r"(a.words[0][1]), "r"(a.words[1][1]), "r"(b[0]), "r"(b[1]));
#elif INPUT == F16
  UNROLL
  for (int later = 0; later < 2; ++later) {
    ASM("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5}, {%6}, "
        "{%0,%1,%2,%3};" : FOUR_SUMS(c) : "r"(a.words[0][later]),
        "r"(a.words[1][later]), "r"(b[later]));
  }
#else
  UNROLL
  for (int i = 0; i < 4; ++i) {
    ASM("mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32 {%0,%1}, {%2}, {%3}, {%0,%1};" : "+r"(
            c[i % 2 * 2]),
        "+r"(c[i % 2 * 2 + 1]) : "r"(a.words[i % 2][i / 2]), "r"(b[i / 2]));
  }
#endif
}

INLINE void multiply(Fragment a, Fragment b, sum_t* c) {
  multiply_half(a, b.words[0], c);
  multiply_half(a, b.words[1], c + 4);
}
