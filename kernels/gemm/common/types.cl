// Element types and their conversions.
//
// Parameters  INPUT, OUTPUT  the type of A and B, and of C
//             PTX_LEVEL      90 for sm_90; 0 or undefined if the compiler takes no PTX
// Types       in_t, out_t    as stored. f16 and bf16 are held as bits, so need no extension
//             sum_t          what products are added up in    scalar_t  alpha and beta

#define F32 0
#define F64 1
#define F16 2
#define BF16 3
#define TF32 4
#define I8 5
#define I32 6

#ifdef DRIVER_INLINES  // see kernels/workarounds.cpp
#define INLINE static inline
#else
#define INLINE static inline __attribute__((always_inline))
#endif
#define PRAGMA(text) _Pragma(#text)
#define UNROLL PRAGMA(unroll)
#define UNROLL_UP_TO(most) UNROLL  // for a count that is known only after inlining
#define UNROLL_BY(count) PRAGMA(unroll count)
#define JOIN_NOW(a, b) a##b
#define JOIN(a, b) JOIN_NOW(a, b)

#if INPUT == F64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define IN double
#define SUM double
#define SCALAR double
#elif INPUT == I8
#define IN char
#define SUM int
#elif INPUT == F16 || INPUT == BF16
#define IN ushort
#define SUM float
#else
#define IN float
#define SUM float
#endif

#if OUTPUT == I32
#define OUT int
#define SCALAR int
#elif OUTPUT == F32
#define OUT float
#else
#define OUT IN
#endif

#ifndef SCALAR
#define SCALAR float
#endif

#if INPUT == I8
#define BIAS_ELEMENT int
#else
#define BIAS_ELEMENT IN
#endif

// clspv takes a struct apart into bytes, and then fails on its pointers, if it has padding or
// starts with an array or another struct. Mesa leaves one that has padding in memory. So
// structs start with a scalar, hold no bool, and are filled up to the size of a pointer.
typedef int flag;

typedef IN in_t;
typedef JOIN(IN, 2) in2;
typedef JOIN(IN, 4) in4;
typedef SUM sum_t;
typedef JOIN(SUM, 4) sum4;
typedef OUT out_t;
typedef JOIN(OUT, 4) out4;
typedef SCALAR scalar_t;
typedef JOIN(SCALAR, 4) scalar4;
typedef BIAS_ELEMENT bias_t;

// Turns a variable that holds `width` inputs into as many sums. An empty width means one.
#if INPUT == F16
#define WIDEN(width, stored) JOIN(vload_half, width)(0, (private const half*)&(stored))
#elif INPUT == BF16
#define WIDEN(width, stored) JOIN(as_float, width)(JOIN(convert_uint, width)(stored) << 16)
#elif INPUT == I8
#define WIDEN(width, stored) JOIN(convert_int, width)(stored)
#else
#define WIDEN(width, stored) (stored)
#endif

INLINE sum_t widen(in_t stored) { return WIDEN(, stored); }
INLINE sum4 widen4(in4 stored) { return WIDEN(4, stored); }

// A layer may emulate fma() in software, and clspv makes two instructions of mad().
#if INPUT == I8 || defined(VULKAN)
#define MULTIPLY_ADD(a, b, c) ((a) * (b) + (c))
#else
#define MULTIPLY_ADD(a, b, c) mad(a, b, c)
#endif

// NVIDIA's compiler takes sums apart and redoes their invariant parts for every load, unless they
// are sealed. The constraint is "r" for an int and "l" for a pointer.
#if PTX_LEVEL
#define SEAL(constraint, value) __asm__("" : "+" constraint(value))
#else
#define SEAL(constraint, value)
#endif

// clspv turns an index that has a constant factor into one of bytes, and the whole array with it,
// which is slow and can be wrong. It leaves alone what has passed through a built-in function.
#ifdef VULKAN
#define INDEX(value) max((int)(value), 0)
#else
#define INDEX(value) (value)
#endif

// A view of a buffer has its `data` and its `first` element. clspv splits vector accesses into
// scalar ones if the pointer has ever moved by scalars, so there only `first` moves.
#ifdef VULKAN
#define VIEW(buffer, offset) buffer, offset
#define MOVE(view, elements) (view).first += (elements)
#define ADDRESS(type, view, index) \
  ((global type*)(view).data +     \
   (uint)((view).first + (index)) / (sizeof(type) / sizeof(*(view).data)))
#else
#define VIEW(buffer, offset) buffer + offset, 0
#define MOVE(view, elements) (view).data += (elements)
#define ADDRESS(type, view, index) ((global type*)((view).data + (index)))
#endif
#define START_OF(view) ((view).data + (view).first)

// `i` must be known at compile time for this to cost nothing.
#define ELEMENT(quad, i) \
  ((i) == 0 ? (quad).x : (i) == 1 ? (quad).y : (i) == 2 ? (quad).z : (quad).w)

INLINE int ceil_div(int a, int b) { return (a - 1) / b + 1; }
