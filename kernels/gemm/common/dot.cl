// Parameters  DOT  for i8, the instruction that multiplies and adds four pairs at once; 0 for none

#define DOT_KHRONOS 1
#define DOT_ARM 2
#define DOT_PTX 3

#if DOT == DOT_KHRONOS
// Compilers' headers declare this for OpenCL C 3.0 only.
int __attribute__((overloadable, const)) dot(char4 a, char4 b);
#elif DOT == DOT_ARM
#pragma OPENCL EXTENSION cl_arm_integer_dot_product_int8 : enable
#endif

INLINE sum_t add_products(sum4 x, sum4 y, sum_t sum) {
  UNROLL
  for (int i = 0; i < 4; ++i) sum = MULTIPLY_ADD(ELEMENT(x, i), ELEMENT(y, i), sum);
  return sum;
}

INLINE sum_t add_dot(in4 a, in4 b, sum_t sum) {
#if DOT == DOT_KHRONOS
  return sum + dot(a, b);
#elif DOT == DOT_ARM
  return sum + arm_dot(a, b);
#elif DOT == DOT_PTX
  __asm__("dp4a.s32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(as_int(a)), "r"(as_int(b)));
  return sum;
#else
  return add_products(widen4(a), widen4(b), sum);
#endif
}
