// The rest of CLBlast's interface, in C++ and in C, which is only passed on. Having these symbols
// lets the drop-in take the place of libclblast.so.1, and say what it passes on. Only their types
// matter, so each is a row; scripts/check-clblast compares the result with the real library.
#include <CL/cl.h>

#include <boost/preprocessor/punctuation/comma_if.hpp>
#include <boost/preprocessor/repetition/enum_params.hpp>
#include <boost/preprocessor/seq/for_each_i.hpp>
#include <boost/preprocessor/variadic/size.hpp>
#include <boost/preprocessor/variadic/to_seq.hpp>
#include <complex>
#include <string>
#include <unordered_map>

#include "runtime/clblast/real_clblast.hpp"

// NOLINTBEGIN(bugprone-macro-parentheses,readability-redundant-declaration): they paste
// declarations

// The parameters and body of a function that takes these types, and passes them on.
#define PARAMETER(unused, name, i, type) BOOST_PP_COMMA_IF(i) type name##i
#define PASSING_ON(entry, ...)                                                     \
  (BOOST_PP_SEQ_FOR_EACH_I(PARAMETER, p, BOOST_PP_VARIADIC_TO_SEQ(__VA_ARGS__))) { \
    return clsweep::drop_in::pass_on<entry>(                                       \
        BOOST_PP_ENUM_PARAMS(BOOST_PP_VARIADIC_SIZE(__VA_ARGS__), p));             \
  }

// Each C function has a namespace, in which T is its scalar.
#define IN_C(name, Scalar, ...)                                                \
  namespace name##_types {                                                     \
    using T = Scalar;                                                          \
    extern "C" StatusCode CLBlast##name PASSING_ON(CLBlast##name, __VA_ARGS__) \
  }
#define PRECISION(letter, CppScalar, CScalar, Name, name, ...) \
  template decltype(Name<CppScalar>) Name<CppScalar>;          \
  IN_C(letter##name, CScalar, __VA_ARGS__)
#define ROUTINE(Name, name, PRECISIONS, ...)                 \
  template <typename T>                                      \
  StatusCode Name PASSING_ON(Name<T>, __VA_ARGS__, ORDERING) \
      PRECISIONS(Name, name, __VA_ARGS__, ORDERING)

// Sets of precisions, and the letters that C gives them.
#define FULL(...) PRECISION(S, float, float, __VA_ARGS__) PRECISION(D, double, double, __VA_ARGS__)
#define REAL(...) FULL(__VA_ARGS__) PRECISION(H, cl_half, cl_half, __VA_ARGS__)
#define COMPLEX(...) \
  PRECISION(C, Complex, cl_float2, __VA_ARGS__) PRECISION(Z, DoubleComplex, cl_double2, __VA_ARGS__)
#define NO_HALF(...) FULL(__VA_ARGS__) COMPLEX(__VA_ARGS__)
#define ALL(...) REAL(__VA_ARGS__) COMPLEX(__VA_ARGS__)
#define REAL_SCALARS(...) \
  PRECISION(C, float, float, __VA_ARGS__) PRECISION(Z, double, double, __VA_ARGS__)
#define NORMS(...)                               \
  REAL(__VA_ARGS__)                              \
  PRECISION(Sc, Complex, cl_float2, __VA_ARGS__) \
  PRECISION(Dz, DoubleComplex, cl_double2, __VA_ARGS__)
#define INDEXES(...)                             \
  PRECISION(iS, float, float, __VA_ARGS__)       \
  PRECISION(iD, double, double, __VA_ARGS__)     \
  PRECISION(iH, cl_half, cl_half, __VA_ARGS__)   \
  PRECISION(iC, Complex, cl_float2, __VA_ARGS__) \
  PRECISION(iZ, DoubleComplex, cl_double2, __VA_ARGS__)

// Runs of parameters.
#define SIZES_2 size_t, size_t
#define PLACE cl_mem, size_t
#define SPACED PLACE, size_t  // with an increment or a leading dimension
#define LISTED cl_mem, const size_t*, size_t
#define SYMMETRIC Layout, Triangle
#define TRIANGULAR Triangle, Transpose, Diagonal
#define PRODUCT Layout, Transpose, Transpose, SIZES_2, size_t
#define WINDOW KernelMode, size_t, SIZES_2, SIZES_2, SIZES_2, SIZES_2, SIZES_2
#define ORDERING cl_command_queue*, cl_event*

namespace clblast {

using std::size_t;
using Complex = std::complex<float>;
using DoubleComplex = std::complex<double>;
using Parameters = std::unordered_map<std::string, size_t>;

// clang-format off
ROUTINE(Rotg, rotg, FULL, PLACE, PLACE, PLACE, PLACE)
ROUTINE(Rotmg, rotmg, FULL, PLACE, PLACE, PLACE, PLACE, PLACE)
ROUTINE(Rot, rot, FULL, size_t, SPACED, SPACED, T, T)
ROUTINE(Rotm, rotm, FULL, size_t, SPACED, SPACED, PLACE)
ROUTINE(Swap, swap, ALL, size_t, SPACED, SPACED)
ROUTINE(Scal, scal, ALL, size_t, T, SPACED)
ROUTINE(Copy, copy, ALL, size_t, SPACED, SPACED)
ROUTINE(Axpy, axpy, ALL, size_t, T, SPACED, SPACED)
ROUTINE(Dot, dot, REAL, size_t, PLACE, SPACED, SPACED)
ROUTINE(Dotu, dotu, COMPLEX, size_t, PLACE, SPACED, SPACED)
ROUTINE(Dotc, dotc, COMPLEX, size_t, PLACE, SPACED, SPACED)
ROUTINE(Nrm2, nrm2, NORMS, size_t, PLACE, SPACED)
ROUTINE(Asum, asum, NORMS, size_t, PLACE, SPACED)
ROUTINE(Sum, sum, NORMS, size_t, PLACE, SPACED)
ROUTINE(Amax, amax, INDEXES, size_t, PLACE, SPACED)
ROUTINE(Amin, amin, INDEXES, size_t, PLACE, SPACED)
ROUTINE(Max, max, INDEXES, size_t, PLACE, SPACED)
ROUTINE(Min, min, INDEXES, size_t, PLACE, SPACED)

ROUTINE(Gemv, gemv, ALL, Layout, Transpose, SIZES_2, T, SPACED, SPACED, T, SPACED)
ROUTINE(Gbmv, gbmv, ALL, Layout, Transpose, SIZES_2, SIZES_2, T, SPACED, SPACED, T, SPACED)
ROUTINE(Hemv, hemv, COMPLEX, SYMMETRIC, size_t, T, SPACED, SPACED, T, SPACED)
ROUTINE(Hbmv, hbmv, COMPLEX, SYMMETRIC, SIZES_2, T, SPACED, SPACED, T, SPACED)
ROUTINE(Hpmv, hpmv, COMPLEX, SYMMETRIC, size_t, T, PLACE, SPACED, T, SPACED)
ROUTINE(Symv, symv, REAL, SYMMETRIC, size_t, T, SPACED, SPACED, T, SPACED)
ROUTINE(Sbmv, sbmv, REAL, SYMMETRIC, SIZES_2, T, SPACED, SPACED, T, SPACED)
ROUTINE(Spmv, spmv, REAL, SYMMETRIC, size_t, T, PLACE, SPACED, T, SPACED)
ROUTINE(Trmv, trmv, ALL, Layout, TRIANGULAR, size_t, SPACED, SPACED)
ROUTINE(Tbmv, tbmv, ALL, Layout, TRIANGULAR, SIZES_2, SPACED, SPACED)
ROUTINE(Tpmv, tpmv, ALL, Layout, TRIANGULAR, size_t, PLACE, SPACED)
ROUTINE(Trsv, trsv, NO_HALF, Layout, TRIANGULAR, size_t, SPACED, SPACED)
ROUTINE(Tbsv, tbsv, NO_HALF, Layout, TRIANGULAR, SIZES_2, SPACED, SPACED)
ROUTINE(Tpsv, tpsv, NO_HALF, Layout, TRIANGULAR, size_t, PLACE, SPACED)
ROUTINE(Ger, ger, REAL, Layout, SIZES_2, T, SPACED, SPACED, SPACED)
ROUTINE(Geru, geru, COMPLEX, Layout, SIZES_2, T, SPACED, SPACED, SPACED)
ROUTINE(Gerc, gerc, COMPLEX, Layout, SIZES_2, T, SPACED, SPACED, SPACED)
ROUTINE(Her, her, REAL_SCALARS, SYMMETRIC, size_t, T, SPACED, SPACED)
ROUTINE(Hpr, hpr, REAL_SCALARS, SYMMETRIC, size_t, T, SPACED, PLACE)
ROUTINE(Her2, her2, COMPLEX, SYMMETRIC, size_t, T, SPACED, SPACED, SPACED)
ROUTINE(Hpr2, hpr2, COMPLEX, SYMMETRIC, size_t, T, SPACED, SPACED, PLACE)
ROUTINE(Syr, syr, REAL, SYMMETRIC, size_t, T, SPACED, SPACED)
ROUTINE(Spr, spr, REAL, SYMMETRIC, size_t, T, SPACED, PLACE)
ROUTINE(Syr2, syr2, REAL, SYMMETRIC, size_t, T, SPACED, SPACED, SPACED)
ROUTINE(Spr2, spr2, REAL, SYMMETRIC, size_t, T, SPACED, SPACED, PLACE)

ROUTINE(Symm, symm, ALL, Layout, Side, Triangle, SIZES_2, T, SPACED, SPACED, T, SPACED)
ROUTINE(Hemm, hemm, COMPLEX, Layout, Side, Triangle, SIZES_2, T, SPACED, SPACED, T, SPACED)
ROUTINE(Syrk, syrk, ALL, SYMMETRIC, Transpose, SIZES_2, T, SPACED, T, SPACED)
ROUTINE(Herk, herk, REAL_SCALARS, SYMMETRIC, Transpose, SIZES_2, T, SPACED, T, SPACED)
ROUTINE(Syr2k, syr2k, ALL, SYMMETRIC, Transpose, SIZES_2, T, SPACED, SPACED, T, SPACED)
ROUTINE(Trmm, trmm, ALL, Layout, Side, TRIANGULAR, SIZES_2, T, SPACED, SPACED)
ROUTINE(Trsm, trsm, NO_HALF, Layout, Side, TRIANGULAR, SIZES_2, T, SPACED, SPACED)

ROUTINE(Had, had, ALL, size_t, T, SPACED, SPACED, T, SPACED)
ROUTINE(Omatcopy, omatcopy, ALL, Layout, Transpose, SIZES_2, T, SPACED, SPACED)
ROUTINE(Im2col, im2col, ALL, WINDOW, PLACE, PLACE)
ROUTINE(Col2im, col2im, ALL, WINDOW, PLACE, PLACE)
ROUTINE(AxpyBatched, axpyBatched, ALL, size_t, const T*, LISTED, LISTED, size_t)

// Its beta is real, and a second argument of the template.
#define HER2K(U) SYMMETRIC, Transpose, SIZES_2, T, SPACED, SPACED, U, SPACED, ORDERING
template <typename T, typename U>
StatusCode Her2k PASSING_ON((Her2k<T, U>), HER2K(U))
template decltype(Her2k<Complex, float>) Her2k<Complex, float>;
template decltype(Her2k<DoubleComplex, double>) Her2k<DoubleComplex, double>;
IN_C(Cher2k, cl_float2, HER2K(float))
IN_C(Zher2k, cl_double2, HER2K(double))

// The complex forms of the products that entry_points.cpp serves.
#define GEMM(T) PRODUCT, T, SPACED, SPACED, T, SPACED, ORDERING
#define BATCHED(T) PRODUCT, const T*, LISTED, LISTED, const T*, LISTED, size_t, ORDERING
#define STRIDED(T) PRODUCT, T, SPACED, size_t, SPACED, size_t, T, SPACED, SIZES_2, ORDERING
#define TEMPORARY PRODUCT, SIZES_2, SIZES_2, SIZES_2, cl_command_queue*
template <typename T> StatusCode Gemm(GEMM(T), cl_mem);
template <typename T> StatusCode GemmBatched(BATCHED(T));
template <typename T> StatusCode GemmStridedBatched(STRIDED(T));
template <typename T> StatusCode GemmTempBufferSize(TEMPORARY, size_t&);
#define COMPLEX_PRODUCTS(letter, Z, CScalar)                                                  \
  template <> StatusCode Gemm<Z> PASSING_ON(Gemm<Z>, GEMM(Z), cl_mem)                         \
  template <> StatusCode GemmBatched<Z> PASSING_ON(GemmBatched<Z>, BATCHED(Z))                \
  template <> StatusCode GemmStridedBatched<Z> PASSING_ON(GemmStridedBatched<Z>, STRIDED(Z))  \
  template <> StatusCode GemmTempBufferSize<Z>                                                \
      PASSING_ON(GemmTempBufferSize<Z>, TEMPORARY, size_t&)                                   \
  IN_C(letter##gemm, CScalar, GEMM(T))                                                        \
  IN_C(letter##gemmWithTempBuffer, CScalar, GEMM(T), cl_mem)                                  \
  IN_C(letter##gemmBatched, CScalar, BATCHED(T))                                              \
  IN_C(letter##gemmStridedBatched, CScalar, STRIDED(T))                                       \
  IN_C(letter##GemmTempBufferSize, CScalar, TEMPORARY, size_t*)
COMPLEX_PRODUCTS(C, Complex, cl_float2)
COMPLEX_PRODUCTS(Z, DoubleComplex, cl_double2)

#define TUNER(Name, ...)                                                                      \
  template <typename T>                                                                       \
  StatusCode Name PASSING_ON(Name<T>, cl_command_queue*, __VA_ARGS__, double, Parameters&)    \
  template decltype(Name<cl_half>) Name<cl_half>;                                             \
  template decltype(Name<float>) Name<float>;                                                 \
  template decltype(Name<double>) Name<double>;                                               \
  template decltype(Name<Complex>) Name<Complex>;                                             \
  template decltype(Name<DoubleComplex>) Name<DoubleComplex>;
TUNER(TuneXaxpy, size_t)
TUNER(TuneXdot, size_t)
TUNER(TuneXgemv, SIZES_2)
TUNER(TuneXger, SIZES_2)
TUNER(TuneXgemm, SIZES_2, size_t)
TUNER(TuneXgemmDirect, SIZES_2, size_t)
TUNER(TuneCopy, SIZES_2)
TUNER(TunePad, SIZES_2)
TUNER(TuneTranspose, SIZES_2)
TUNER(TunePadtranspose, SIZES_2)
TUNER(TuneInvert, SIZES_2, size_t)

StatusCode FillCache PASSING_ON(FillCache, cl_device_id)
StatusCode RetrieveParameters
    PASSING_ON(RetrieveParameters, cl_device_id, const std::string&, Precision, Parameters&)
StatusCode OverrideParameters
    PASSING_ON(OverrideParameters, cl_device_id, const std::string&, Precision, const Parameters&)
IN_C(FillCache, void, cl_device_id)
IN_C(OverrideParameters, void, cl_device_id, const char*, Precision, size_t, const char**,
     const size_t*)

}  // namespace clblast
// clang-format on
// NOLINTEND(bugprone-macro-parentheses,readability-redundant-declaration)
