// Whether a family that needs a proof has passed one on a target. See Trust.
#pragma once

#include "db/store.hpp"
#include "kernels/family.hpp"

namespace clsweep {

// A trial of this problem that has passed every check is a proof, and so is any general winner.
inline const Problem proof_problem =
    Gemm{.m = 272, .n = 304, .k = 320, .type = Type::f16, .b_transposed = true};

// Whether the family's unchecked configs may serve there.
bool is_trusted(const Store& store, const Device& device, const Family& family);

}  // namespace clsweep
