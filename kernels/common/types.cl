// Element types and their conversions.
//
// Parameters  INPUT, OUTPUT  the type of A and B, and of C. The host defines F32, F16 and so on
// Types       in_t, out_t    as stored. f16 and bf16 are held as bits, so need no extension
//             sum_t          what products are added up in    scalar_t  alpha and beta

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
#elif OUTPUT == F16
#define OUT ushort
#else
#define OUT IN
#endif

#ifndef SCALAR
#define SCALAR float
#endif

#if INPUT == I8 && (OUTPUT == F32 || OUTPUT == F16)
#define BIAS_ELEMENT float
#elif INPUT == I8
#define BIAS_ELEMENT int
#else
#define BIAS_ELEMENT IN
#endif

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
#ifdef CONVERTS_HALVES  // see kernels/workarounds.cpp
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define WIDEN_F16(width, stored) JOIN(convert_float, width)(JOIN(as_half, width)(stored))
#else
#define WIDEN_F16(width, stored) JOIN(vload_half, width)(0, (private const half*)&(stored))
#endif
#define WIDEN_BF16(width, stored) JOIN(as_float, width)(JOIN(convert_uint, width)(stored) << 16)
#if INPUT == F16
#define WIDEN WIDEN_F16
#elif INPUT == BF16
#define WIDEN WIDEN_BF16
#elif INPUT == I8
#define WIDEN(width, stored) JOIN(convert_int, width)(stored)
#else
#define WIDEN(width, stored) (stored)
#endif

INLINE sum_t widen(in_t stored) { return WIDEN(, stored); }
INLINE sum4 widen4(in4 stored) { return WIDEN(4, stored); }
