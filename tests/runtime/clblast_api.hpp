// The drop-in's entry points as a program built against CLBlast sees them. scripts/check-clblast
// runs programs that really were.
#pragma once

#include <CL/cl.h>

#include "runtime/clblast/codes.hpp"

namespace clblast {

template <typename T>
StatusCode Gemm(Layout, Transpose, Transpose, size_t, size_t, size_t, T, cl_mem, size_t, size_t,
                cl_mem, size_t, size_t, T, cl_mem, size_t, size_t, cl_command_queue*, cl_event*,
                cl_mem);
template <typename T>
StatusCode GemmTempBufferSize(Layout, Transpose, Transpose, size_t, size_t, size_t, size_t, size_t,
                              size_t, size_t, size_t, size_t, cl_command_queue*, size_t&);
template <typename T>
StatusCode GemmStridedBatched(Layout, Transpose, Transpose, size_t, size_t, size_t, T, cl_mem,
                              size_t, size_t, size_t, cl_mem, size_t, size_t, size_t, T, cl_mem,
                              size_t, size_t, size_t, size_t, cl_command_queue*, cl_event*);
template <typename T>
StatusCode GemmBatched(Layout, Transpose, Transpose, size_t, size_t, size_t, const T*, cl_mem,
                       const size_t*, size_t, cl_mem, const size_t*, size_t, const T*, cl_mem,
                       const size_t*, size_t, size_t, cl_command_queue*, cl_event*);
template <typename T>
StatusCode Convgemm(KernelMode, size_t, size_t, size_t, size_t, size_t, size_t, size_t, size_t,
                    size_t, size_t, size_t, size_t, size_t, cl_mem, size_t, cl_mem, size_t, cl_mem,
                    size_t, cl_command_queue*, cl_event*);
StatusCode ClearCache();

extern "C" StatusCode CLBlastSgemm(Layout, Transpose, Transpose, size_t, size_t, size_t, float,
                                   cl_mem, size_t, size_t, cl_mem, size_t, size_t, float, cl_mem,
                                   size_t, size_t, cl_command_queue*, cl_event*);
extern "C" StatusCode CLBlastSgemmBatched(Layout, Transpose, Transpose, size_t, size_t, size_t,
                                          const float*, cl_mem, const size_t*, size_t, cl_mem,
                                          const size_t*, size_t, const float*, cl_mem,
                                          const size_t*, size_t, size_t, cl_command_queue*,
                                          cl_event*);
extern "C" StatusCode CLBlastSscal(size_t, float, cl_mem, size_t, size_t, cl_command_queue*,
                                   cl_event*);

}  // namespace clblast
