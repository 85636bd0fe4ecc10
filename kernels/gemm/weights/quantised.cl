// Turns any format's codes into f32 weights, with no error beyond what the format defines.

#ifndef RUNS_A_SCALE
#define RUNS_A_SCALE 2
#endif
#ifndef HAS_MINIMUM
#define HAS_MINIMUM 0
#define minimum_of(block, run) 0.0f
#endif

// A run's weights are its codes times `scale`, plus `offset`.
typedef struct {
  real scale, offset;
} Line;

INLINE Line line_of(Block block, int run) {
  const real scale = scale_of(block, run);
  return (Line){scale, HAS_MINIMUM ? -minimum_of(block, run) : -ZERO * scale};
}

INLINE real weight_in(word codes, int byte, Line line) {
#if PTX_LEVEL
  // NVIDIA's GPUs convert integers slowly, so the code becomes the low bits of 2^23.
  uint bits;
  __asm__("prmt.b32 %0, %1, 0x4b000000, %2;" : "=r"(bits) : "r"(codes), "r"(0x7440 + byte));
  return (as_float(bits) - 0x1p23f) * line.scale + line.offset;
#else
  // A CPU saves a shift by leaving the byte where it is, and scaling it down with the rest.
  const int shift = ROW_LANES && byte < 3 ? 0 : 8 * byte, place = 8 * byte - shift;
  return number_in(codes >> shift & 255u << place) * (line.scale * (1.0f / (1 << place))) +
         line.offset;
#endif
}

#if !ROW_LANES && !STAGED
// `k` is a multiple of 4.
INLINE float4 weight_quad(Operand from, int row, int k) {
  const Block block = block_at(from, row, k);
  const int run = run_at(from, k, 16);
  const word codes = codes_of(block, run, (uint)(from.first_k + k) / 4 % 4);
  const Line line = line_of(block, run);
  return (float4)(weight_in(codes, 0, line), weight_in(codes, 1, line), weight_in(codes, 2, line),
                  weight_in(codes, 3, line));
}

INLINE float weight_at(Operand from, int row, int k) {
  const Block block = block_at(from, row, k);
  const int run = run_at(from, k, 16);
  const uint place = from.first_k + k;
  return weight_in(codes_of(block, run, place / 4 % 4), place % 4, line_of(block, run));
}

// `k` is a multiple of 16.
INLINE float16 weight_run(Operand from, int row, int k) {
  const Block block = block_at(from, row, k);
  const int run = run_at(from, k, 16);
  const Line line = line_of(block, run);
  float weights[16];
  UNROLL
  for (int i = 0; i < 16; ++i) weights[i] = weight_in(codes_of(block, run, i / 4), i % 4, line);
  return vload16(0, weights);
}
#endif
