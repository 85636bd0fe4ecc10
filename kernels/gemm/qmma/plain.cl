// nvidia.cl in plain OpenCL C, so that qmma.cl can be checked on any device. The lanes see each
// other's fragments through local memory.

#define EACH UNROLL_BY(1)
typedef local uint* Unit;
#define DECLARE_UNIT local uint unit[GROUP_SIZE * 6]

static uint pair_of(float low, float high) {
  return as_uint2(narrow_to_16_bits((float4)(low, high, 0, 0))).x;
}
static float2 values_in(uint pair) { return widen4(as_ushort4((uint2)pair)).xy; }

static uint bytes_under(uint top, uint bytes, int later) {
  const uint two = bytes >> 16 * later;
  return (two & 0xff) | (two & 0xff00) << 8 | top * 0x01000100u;
}

static uint multiply_add_pairs(uint a, uint b, uint c) {
  const float2 result = values_in(a) * values_in(b) + values_in(c);
  return pair_of(result.x, result.y);
}

// Lane l holds rows l / 4 and l / 4 + 8 of A, in words 0 and 2 and in words 1 and 3, and column
// l / 4 of B. Its sums are of those rows, and of columns 2(l % 4) and the next.
INLINE void multiply(Unit unit, const uint* a, const uint* b, float* c) {
  const uint item = get_local_id(0), lane = item % 32;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = 0; i < 6; ++i) unit[item * 6 + i] = i < 4 ? a[i] : b[i - 4];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = 0; i < 32; ++i) {
    const int sum = i / 8, holder = i / 2 % 4, later = i % 2;
    const uint of_a = item - lane % 4 + holder,
               of_b = item - lane + (lane % 4 * 2 + sum % 2) * 4 + holder;
    const float2 products =
        values_in(unit[of_a * 6 + 2 * later + sum / 2]) * values_in(unit[of_b * 6 + 4 + later]);
    c[sum] += products.x + products.y;
  }
}
