// Turns the C API's descriptors into checked values. All throw an InputError that names the field.
#pragma once

#include "kernels/call.hpp"
#include "runtime/chooser.hpp"
#include "runtime/executable.hpp"
#include "runtime/include/clsweep.h"

namespace clsweep {

// A problem with its leading dimensions and strides, and no offsets yet.
struct Described {
  Problem problem;
  Call call;
};

struct Invocation {
  Problem problem;
  Call call;
  Bindings bindings;
  Ordering ordering;
};

Settings read_options(const clsweep_options* options);
Described read_desc(const clsweep_gemm_desc* desc);
Described read_desc(const clsweep_conv_desc* desc);
Invocation read_args(const Described& described, const clsweep_gemm_args* args);
Invocation read_args(const Described& described, const clsweep_conv_args* args);

}  // namespace clsweep
