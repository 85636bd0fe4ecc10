// Whether a family that needs a proof has passed one on a target. See Trust.
//
// Each type has an instruction and a layout of its own, so a proof holds for one type. It is a
// trial of a proof problem that has passed every check, or any general winner.
#pragma once

#include "db/store.hpp"
#include "kernels/family.hpp"

namespace clsweep {

// One for each type that the family takes. A convolution's family has those of its core.
std::vector<Problem> proof_problems(const Family& family, const Device& device);

// Whether the family's unchecked configs may serve there, in that type.
bool is_trusted(const Store& store, const Device& device, const Family& family, Type type);
// The same in every type that it takes.
bool is_trusted(const Store& store, const Device& device, const Family& family);

}  // namespace clsweep
