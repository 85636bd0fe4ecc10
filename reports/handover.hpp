// Winners, in forms that the code of a family's owner can use.
#pragma once

#include "kernels/family.hpp"
#include "wire/records.hpp"

namespace clsweep {

struct Handover {
  Result result;
  std::string options;  // for the compiler
  Grid grid;
};

// Of the result's first choice.
Handover handover_of(const Result& result, const Families& families, const Device& device);

// One line for each.
std::string as_options(const std::vector<Handover>& winners);
// A C header with a table for each family.
std::string as_header(const std::vector<Handover>& winners);

}  // namespace clsweep
