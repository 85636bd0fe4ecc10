// What the tensor-core kernels need before the common files: conversions that output.cl picks up.

#define ASM __asm__ volatile

#if (OUTPUT == F16 || OUTPUT == BF16) && PTX_LEVEL >= 80
#define NARROW_PAIR narrow_pair
INLINE uint narrow_pair(float low, float high) {
  uint pair;
#if OUTPUT == F16
  __asm__("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
#else
  __asm__("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
#endif
  return pair;
}
#endif

// The constraint that reads and writes one sum.
#if INPUT == F64
#define SUM_OPERAND "+d"
#elif INPUT == I8
#define SUM_OPERAND "+r"
#else
#define SUM_OPERAND "+f"
#endif

// In local memory.
typedef uint Address;
INLINE Address address_of(local const void* pointer) { return (uint)(size_t)pointer; }

// Through a shuffle, the compiler knows that all lanes agree.
INLINE uint warp_index(void) {
  uint warp = get_local_id(0) / 32;
  ASM("shfl.sync.idx.b32 %0, %0, 0, 31, -1;" : "+r"(warp));
  return warp;
}
