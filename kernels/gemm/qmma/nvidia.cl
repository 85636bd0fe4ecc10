// The instructions of qmma.cl on NVIDIA's GPUs, from sm_80 on. A pair is two 16-bit values in a
// word.

#define EACH UNROLL
typedef int Unit;
#define DECLARE_UNIT const Unit unit = 0

#if INPUT == F16
#define NARROW "f16"
#else
#define NARROW "bf16"
#endif

INLINE uint pair_of(float low, float high) {
  uint pair;
  __asm__("cvt.rn." NARROW "x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
  return pair;
}

// The first two of four bytes, or the `later` two, each with `top` above it.
INLINE uint bytes_under(uint top, uint bytes, int later) {
  uint pair;
  __asm__("prmt.b32 %0, %1, %2, %3;"
          : "=r"(pair)
          : "r"(bytes), "r"(top), "r"(later ? 0x4342 : 0x4140));
  return pair;
}

INLINE uint multiply_add_pairs(uint a, uint b, uint c) {
  __asm__("fma.rn." NARROW "x2 %0, %1, %2, %0;" : "+r"(c) : "r"(a), "r"(b));
  return c;
}

INLINE void multiply(Unit unit, const uint* a, const uint* b, float* c) {
  __asm__ volatile("mma.sync.aligned.m16n8k16.row.col.f32." NARROW "." NARROW
                   ".f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
                   : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
                   : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
}
