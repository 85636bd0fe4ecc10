#pragma once

#include "reports/document.hpp"
#include "wire/comparison.hpp"

namespace clsweep {

// There must be at least one, and all must have the same first side and the same problems.
Document comparison_document(const std::vector<Comparison>& comparisons);

}  // namespace clsweep
