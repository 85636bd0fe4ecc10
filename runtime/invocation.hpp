#pragma once

#include "kernels/call.hpp"
#include "runtime/executable.hpp"

namespace clsweep {

// One call, with its problem and its placements validated.
struct Invocation {
  Problem problem;
  Call call;
  Bindings bindings;
  Ordering ordering;
  // Whether the library's own scratch memory stands in for a buffer that will not do.
  bool scratch_is_optional = false;
};

}  // namespace clsweep
