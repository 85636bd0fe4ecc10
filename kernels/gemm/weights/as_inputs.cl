// Lets product.cl's loads give weights as if they had the activations' type, so that a kernel needs
// to know nothing of them.

#if !ROW_LANES && !STAGED
#if INPUT == F32
#define TO_INPUTS(weights) (weights)
#else
#define TO_INPUTS narrow_to_16_bits
#endif

INLINE in_t decoded_in_t(Operand from, int row, int k) {
  return TO_INPUTS((float4)weight_at(from, row, k)).x;
}
INLINE in2 decoded_in2(Operand from, int row, int k) {
  return (in2)(decoded_in_t(from, row, k), decoded_in_t(from, row, k + 1));
}
INLINE in4 decoded_in4(Operand from, int row, int k) {
  return TO_INPUTS(weight_quad(from, row, k));
}

#define DECODE_IF_CODED(type, from, row, k) \
  if (from.coded) return decoded_##type(from, row, k)
#endif
