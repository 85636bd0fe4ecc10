// Checks what other machines send, before it is stored.
#pragma once

#include "db/exchange.hpp"
#include "kernels/family.hpp"

namespace clsweep {

// Throws an InputError unless the families can reckon with this description.
void require_plausible(const Device& device);

struct Rejection {
  std::string reason;    // names the record
  bool of_other_kernel;  // its family's source is not this release's, so its space may not be
};

// Removes each record that is malformed, or whose config is not in its family's space for its
// problem on its target. Problems that remain are put in their printed form.
std::vector<Rejection> remove_unsound(Export& contents, const Families& families);

}  // namespace clsweep
