// Weights in f16 or bf16 beside f32 activations. They lie as any other operand does.

#if WEIGHTS == F16
#define WIDEN_WEIGHTS WIDEN_F16
#else
#define WIDEN_WEIGHTS WIDEN_BF16
#endif

INLINE float weight_at(Operand from, int row, int k) {
  const ushort stored = from.codes[index_in(from, row, k)];
  return WIDEN_WEIGHTS(, stored);
}

// An aligned one, along the contiguous direction.
INLINE float4 weight_quad(Operand from, int row, int k) {
  const ushort4 stored = *(global const ushort4*)(from.codes + index_in(from, row, k));
  return WIDEN_WEIGHTS(4, stored);
}
