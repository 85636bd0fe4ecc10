// Turns the C API's descriptors into checked values. All throw an InputError that names the field.
#pragma once

#include "kernels/range.hpp"
#include "runtime/include/clsweep.h"
#include "runtime/invocation.hpp"
#include "runtime/settings.hpp"

namespace clsweep {

// A problem with its leading dimensions and strides, and no offsets yet.
struct Described {
  Problem problem;
  Call call;
  Sizes least;  // of the calls that a plan builds for when it is made
};

Settings read_options(const clsweep_options* options);
Described read_desc(const clsweep_gemm_desc* desc);
Described read_desc(const clsweep_conv_desc* desc);
Described read_desc(const char* problem, const clsweep_plan_options* options);
Described read_desc(const Range& range, const clsweep_plan_options* options);
Invocation read_args(const Described& described, const clsweep_gemm_args* args);
Invocation read_args(const Described& described, const clsweep_conv_args* args);
Invocation read_args(const Described& described, std::span<const clsweep_tensor> tensors,
                     const clsweep_run_args* args, const Ordering& ordering);
// The memory for the copy is bound as the scratch buffer.
Invocation read_args(const Described& described, const clsweep_prepare_args* args);

}  // namespace clsweep
