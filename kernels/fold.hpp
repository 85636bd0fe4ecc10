// Finds the ranges in a list of plain shapes.
#pragma once

#include "kernels/notation.hpp"

namespace clsweep {

struct Folded {
  WorkloadEntry entry;               // with the counts of all its members
  std::vector<std::size_t> members;  // positions in the list
};

// Problems that differ only in one size, or else in two, become a range if each of those sizes has
// many values. Each problem is a member of one result, and they are in the order of their first.
std::vector<Folded> fold(const std::vector<WorkloadEntry>& entries);

}  // namespace clsweep
