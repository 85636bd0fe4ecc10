// Instructions that multiply the elements of two words in pairs, and add the products to a sum.
//
// Parameters  DOT  the instruction, as `Dot` in dot.hpp numbers them; 0 for none

#define DOT_KHRONOS 1
#define DOT_ARM 2
#define DOT_PTX 3
#define DOT_AMD 4
#define DOT_HALVES 5

#if DOT == DOT_KHRONOS
// Compilers' headers declare this for OpenCL C 3.0 only.
int __attribute__((overloadable, const)) dot(char4 a, char4 b);
#elif DOT == DOT_ARM
#pragma OPENCL EXTENSION cl_arm_integer_dot_product_int8 : enable
#elif DOT && INPUT == F16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#endif

INLINE sum_t add_products(sum4 x, sum4 y, sum_t sum) {
  UNROLL
  for (int i = 0; i < 4; ++i) sum = MULTIPLY_ADD(ELEMENT(x, i), ELEMENT(y, i), sum);
  return sum;
}

#if DOT && INPUT == F16
INLINE float add_pair(in2 a, in2 b, float sum) {
#if DOT == DOT_AMD && HAS_BUILTIN(__builtin_amdgcn_fdot2)
  return __builtin_amdgcn_fdot2(as_half2(a), as_half2(b), sum, false);
#else
  return MULTIPLY_ADD(widen(a.y), widen(b.y), MULTIPLY_ADD(widen(a.x), widen(b.x), sum));
#endif
}
#endif

INLINE sum_t add_dot(in4 a, in4 b, sum_t sum) {
#if DOT && INPUT == F16
  return add_pair(a.hi, b.hi, add_pair(a.lo, b.lo, sum));
#elif DOT == DOT_KHRONOS
  return sum + dot(a, b);
#elif DOT == DOT_ARM
  return sum + arm_dot(a, b);
#elif DOT == DOT_PTX
  __asm__("dp4a.s32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(as_int(a)), "r"(as_int(b)));
  return sum;
#elif DOT == DOT_AMD && HAS_BUILTIN(__builtin_amdgcn_sudot4)
  return __builtin_amdgcn_sudot4(true, as_int(a), true, as_int(b), sum, false);
#elif DOT == DOT_AMD && HAS_BUILTIN(__builtin_amdgcn_sdot4)
  return __builtin_amdgcn_sdot4(as_int(a), as_int(b), sum, false);
#else
  return add_products(widen4(a), widen4(b), sum);
#endif
}
