// The symbols of CLBlast's that we answer to, in C++ and in C. other_routines.cpp has the rest.
#include <CL/cl_half.h>

#include "kernels/family.hpp"
#include "os/error.hpp"
#include "runtime/clblast/real_clblast.hpp"
#include "runtime/clblast/routines.hpp"

namespace {

using clblast::StatusCode;
using std::size_t;
namespace ours = clsweep::drop_in;

template <typename Element>
ours::Target target(cl_command_queue* queue, cl_event* event) {
  using clsweep::Type;
  return {sizeof(Element) == 2   ? Type::f16
          : sizeof(Element) == 4 ? Type::f32
                                 : Type::f64,
          queue, event};
}

double value_of(double scalar) { return scalar; }
double value_of(float scalar) { return scalar; }
double value_of(cl_half scalar) { return cl_half_to_float(scalar); }

void log(const char* what, const std::exception& error) {
  ours::library().chooser().settings().log(what + std::string(error.what()));
}

// Nothing if the call is one for CLBlast.
std::optional<StatusCode> attempt(const auto& routine) {
  constexpr const char* passed_on = "passed on to CLBlast: ";
  try {
    routine();
    return StatusCode::success;
  } catch (const ours::Refusal& refusal) {
    return refusal.code;
  } catch (const clsweep::opencl::Error& error) {
    log("", error);
    return static_cast<StatusCode>(error.status());
  } catch (const clsweep::InputError& reason) {
    log(passed_on, reason);
  } catch (const clsweep::Declined& reason) {
    log(passed_on, reason);
  } catch (const std::bad_alloc&) {
    return StatusCode::out_of_host_memory;
  } catch (const std::exception& error) {
    log("", error);
    return StatusCode::unknown_error;
  }
  return std::nullopt;
}

// Serves a call, or else passes its arguments, as the routine has left them, to CLBlast's `entry`.
template <auto entry>
StatusCode serve(const auto& routine, auto&... arguments) noexcept try {
  const auto status = attempt(routine);
  return status ? *status : ours::pass_on<entry>(arguments...);
} catch (...) {
  return StatusCode::unknown_error;
}

}  // namespace

namespace clblast {

template <typename T>
StatusCode Gemm(Layout layout, Transpose ta, Transpose tb, size_t m, size_t n, size_t k, T alpha,
                cl_mem a, size_t a_offset, size_t lda, cl_mem b, size_t b_offset, size_t ldb,
                T beta, cl_mem c, size_t c_offset, size_t ldc, cl_command_queue* queue,
                cl_event* event, cl_mem temporary) {
  const auto routine = [&] {
    ours::gemm(target<T>(queue, event), {layout, ta, tb, m, n, k},
               {value_of(alpha), value_of(beta)},
               {{{a, a_offset, lda}, {b, b_offset, ldb}, {c, c_offset, ldc}}}, temporary);
  };
  return serve<Gemm<T>>(routine, layout, ta, tb, m, n, k, alpha, a, a_offset, lda, b, b_offset, ldb,
                        beta, c, c_offset, ldc, queue, event, temporary);
}

template <typename T>
StatusCode GemmTempBufferSize(Layout layout, Transpose ta, Transpose tb, size_t m, size_t n,
                              size_t k, size_t a_offset, size_t lda, size_t b_offset, size_t ldb,
                              size_t c_offset, size_t ldc, cl_command_queue* queue, size_t& bytes) {
  const auto routine = [&] {
    bytes = ours::temporary_bytes(
        target<T>(queue, nullptr), {layout, ta, tb, m, n, k},
        {{{nullptr, a_offset, lda}, {nullptr, b_offset, ldb}, {nullptr, c_offset, ldc}}});
  };
  return serve<GemmTempBufferSize<T>>(routine, layout, ta, tb, m, n, k, a_offset, lda, b_offset,
                                      ldb, c_offset, ldc, queue, bytes);
}

template <typename T>
StatusCode GemmStridedBatched(Layout layout, Transpose ta, Transpose tb, size_t m, size_t n,
                              size_t k, T alpha, cl_mem a, size_t a_offset, size_t lda,
                              size_t a_stride, cl_mem b, size_t b_offset, size_t ldb,
                              size_t b_stride, T beta, cl_mem c, size_t c_offset, size_t ldc,
                              size_t c_stride, size_t batch, cl_command_queue* queue,
                              cl_event* event) {
  const auto routine = [&] {
    ours::gemm_strided(target<T>(queue, event), {layout, ta, tb, m, n, k},
                       {value_of(alpha), value_of(beta)},
                       {{{a, a_offset, lda, a_stride},
                         {b, b_offset, ldb, b_stride},
                         {c, c_offset, ldc, c_stride}}},
                       batch);
  };
  return serve<GemmStridedBatched<T>>(routine, layout, ta, tb, m, n, k, alpha, a, a_offset, lda,
                                      a_stride, b, b_offset, ldb, b_stride, beta, c, c_offset, ldc,
                                      c_stride, batch, queue, event);
}

template <typename T>
StatusCode GemmBatched(Layout layout, Transpose ta, Transpose tb, size_t m, size_t n, size_t k,
                       const T* alphas, cl_mem a, const size_t* a_offsets, size_t lda, cl_mem b,
                       const size_t* b_offsets, size_t ldb, const T* betas, cl_mem c,
                       const size_t* c_offsets, size_t ldc, size_t batch, cl_command_queue* queue,
                       cl_event* event) {
  const auto routine = [&] {
    if (batch > 0 && (alphas == nullptr || betas == nullptr || a_offsets == nullptr ||
                      b_offsets == nullptr || c_offsets == nullptr)) {
      throw ours::Refusal(StatusCode::invalid_value);
    }
    std::vector<ours::Member> members(batch);
    for (size_t i = 0; i < batch; ++i) {
      members[i] = {{a_offsets[i], b_offsets[i], c_offsets[i]},
                    {value_of(alphas[i]), value_of(betas[i])}};
    }
    try {
      ours::gemm_batched(target<T>(queue, event), {layout, ta, tb, m, n, k},
                         {{{a, 0, lda}, {b, 0, ldb}, {c, 0, ldc}}}, members);
    } catch (const ours::Unfinished& rest) {
      for (const T** list : {&alphas, &betas}) *list += rest.first_member;
      for (const size_t** list : {&a_offsets, &b_offsets, &c_offsets}) *list += rest.first_member;
      batch -= rest.first_member;
      throw;
    }
  };
  return serve<GemmBatched<T>>(routine, layout, ta, tb, m, n, k, alphas, a, a_offsets, lda, b,
                               b_offsets, ldb, betas, c, c_offsets, ldc, batch, queue, event);
}

template <typename T>
StatusCode Convgemm(KernelMode mode, size_t channels, size_t h, size_t w, size_t r, size_t s,
                    size_t pad_h, size_t pad_w, size_t stride_h, size_t stride_w, size_t dilation_h,
                    size_t dilation_w, size_t filters, size_t images, cl_mem image,
                    size_t image_offset, cl_mem filter, size_t filter_offset, cl_mem result,
                    size_t result_offset, cl_command_queue* queue, cl_event* event) {
  const auto routine = [&] {
    const ours::Axis y{h, r, pad_h, stride_h, dilation_h};
    const ours::Axis x{w, s, pad_w, stride_w, dilation_w};
    ours::convgemm(target<T>(queue, event), {mode, channels, y, x, filters, images},
                   {{{image, image_offset}, {filter, filter_offset}, {result, result_offset}}});
  };
  return serve<Convgemm<T>>(routine, mode, channels, h, w, r, s, pad_h, pad_w, stride_h, stride_w,
                            dilation_h, dilation_w, filters, images, image, image_offset, filter,
                            filter_offset, result, result_offset, queue, event);
}

// Applications call this to make CLBlast let go of their contexts.
StatusCode ClearCache() try {
  ours::library().release_all();
  const StatusCode theirs = ours::pass_on<ClearCache>();
  return theirs == StatusCode::not_implemented ? StatusCode::success : theirs;
} catch (...) {
  return StatusCode::unknown_error;
}

extern "C" StatusCode CLBlastClearCache() { return ClearCache(); }

// C has a name for each precision, which no template can make.
// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define ENTRY_POINTS(LETTER, T)                                                                   \
  template decltype(Gemm<T>) Gemm<T>;                                                             \
  template decltype(GemmTempBufferSize<T>) GemmTempBufferSize<T>;                                 \
  template decltype(GemmStridedBatched<T>) GemmStridedBatched<T>;                                 \
  template decltype(GemmBatched<T>) GemmBatched<T>;                                               \
  template decltype(Convgemm<T>) Convgemm<T>;                                                     \
  extern "C" StatusCode CLBlast##LETTER##gemm(                                                    \
      Layout layout, Transpose ta, Transpose tb, size_t m, size_t n, size_t k, T alpha, cl_mem a, \
      size_t a_offset, size_t lda, cl_mem b, size_t b_offset, size_t ldb, T beta, cl_mem c,       \
      size_t c_offset, size_t ldc, cl_command_queue* queue, cl_event* event) {                    \
    return Gemm(layout, ta, tb, m, n, k, alpha, a, a_offset, lda, b, b_offset, ldb, beta, c,      \
                c_offset, ldc, queue, event, nullptr);                                            \
  }                                                                                               \
  extern "C" StatusCode CLBlast##LETTER##gemmWithTempBuffer(                                      \
      Layout layout, Transpose ta, Transpose tb, size_t m, size_t n, size_t k, T alpha, cl_mem a, \
      size_t a_offset, size_t lda, cl_mem b, size_t b_offset, size_t ldb, T beta, cl_mem c,       \
      size_t c_offset, size_t ldc, cl_command_queue* queue, cl_event* event, cl_mem temporary) {  \
    return Gemm(layout, ta, tb, m, n, k, alpha, a, a_offset, lda, b, b_offset, ldb, beta, c,      \
                c_offset, ldc, queue, event, temporary);                                          \
  }                                                                                               \
  extern "C" StatusCode CLBlast##LETTER##GemmTempBufferSize(                                      \
      Layout layout, Transpose ta, Transpose tb, size_t m, size_t n, size_t k, size_t a_offset,   \
      size_t lda, size_t b_offset, size_t ldb, size_t c_offset, size_t ldc,                       \
      cl_command_queue* queue, size_t* bytes) {                                                   \
    if (bytes == nullptr) return StatusCode::invalid_value;                                       \
    return GemmTempBufferSize<T>(layout, ta, tb, m, n, k, a_offset, lda, b_offset, ldb, c_offset, \
                                 ldc, queue, *bytes);                                             \
  }                                                                                               \
  extern "C" StatusCode CLBlast##LETTER##gemmStridedBatched(                                      \
      Layout layout, Transpose ta, Transpose tb, size_t m, size_t n, size_t k, T alpha, cl_mem a, \
      size_t a_offset, size_t lda, size_t a_stride, cl_mem b, size_t b_offset, size_t ldb,        \
      size_t b_stride, T beta, cl_mem c, size_t c_offset, size_t ldc, size_t c_stride,            \
      size_t batch, cl_command_queue* queue, cl_event* event) {                                   \
    return GemmStridedBatched(layout, ta, tb, m, n, k, alpha, a, a_offset, lda, a_stride, b,      \
                              b_offset, ldb, b_stride, beta, c, c_offset, ldc, c_stride, batch,   \
                              queue, event);                                                      \
  }                                                                                               \
  extern "C" StatusCode CLBlast##LETTER##gemmBatched(                                             \
      Layout layout, Transpose ta, Transpose tb, size_t m, size_t n, size_t k, const T* alphas,   \
      cl_mem a, const size_t* a_offsets, size_t lda, cl_mem b, const size_t* b_offsets,           \
      size_t ldb, const T* betas, cl_mem c, const size_t* c_offsets, size_t ldc, size_t batch,    \
      cl_command_queue* queue, cl_event* event) {                                                 \
    return GemmBatched(layout, ta, tb, m, n, k, alphas, a, a_offsets, lda, b, b_offsets, ldb,     \
                       betas, c, c_offsets, ldc, batch, queue, event);                            \
  }                                                                                               \
  extern "C" StatusCode CLBlast##LETTER##convgemm(                                                \
      KernelMode mode, size_t channels, size_t h, size_t w, size_t r, size_t s, size_t pad_h,     \
      size_t pad_w, size_t stride_h, size_t stride_w, size_t dilation_h, size_t dilation_w,       \
      size_t filters, size_t images, cl_mem image, size_t image_offset, cl_mem filter,            \
      size_t filter_offset, cl_mem result, size_t result_offset, cl_command_queue* queue,         \
      cl_event* event) {                                                                          \
    return Convgemm<T>(mode, channels, h, w, r, s, pad_h, pad_w, stride_h, stride_w, dilation_h,  \
                       dilation_w, filters, images, image, image_offset, filter, filter_offset,   \
                       result, result_offset, queue, event);                                      \
  }
// NOLINTEND(bugprone-macro-parentheses)

ENTRY_POINTS(H, cl_half)
ENTRY_POINTS(S, float)
ENTRY_POINTS(D, double)

}  // namespace clblast
