// Stands in for the real libclblast.so.1. Each routine computes nothing, and returns some of its
// arguments as its status.
#include "tests/runtime/clblast_api.hpp"

namespace clblast {

template <typename T>
StatusCode Gemm(Layout, Transpose, Transpose, size_t m, size_t, size_t, T, cl_mem, size_t, size_t,
                cl_mem, size_t, size_t, T, cl_mem, size_t, size_t, cl_command_queue*, cl_event*,
                cl_mem) {
  return static_cast<StatusCode>(m);
}
template decltype(Gemm<float>) Gemm<float>;

template <typename T>
StatusCode GemmBatched(Layout, Transpose, Transpose, size_t, size_t, size_t, const T*, cl_mem,
                       const size_t*, size_t, cl_mem, const size_t*, size_t, const T*, cl_mem,
                       const size_t* c_offsets, size_t, size_t batch, cl_command_queue*,
                       cl_event*) {
  return static_cast<StatusCode>(1000 * batch + c_offsets[0]);
}
template decltype(GemmBatched<float>) GemmBatched<float>;

extern "C" StatusCode CLBlastSscal(size_t n, float alpha, cl_mem, size_t, size_t, cl_command_queue*,
                                   cl_event*) {
  return static_cast<StatusCode>(n * static_cast<size_t>(alpha));
}

}  // namespace clblast
