// The other calls on which a config must be right before it is lent to other shapes.
#pragma once

#include "checking/case.hpp"

namespace clsweep {

// The config on calls that its own problem does not exercise: small, odd and ragged shapes,
// offsets, wide leading dimensions and a beta. Calls that the family declines are left out.
std::vector<Case> awkward_cases(const Case& subject, const Family& family, const Device& device);

// A user's kernel may take no batch, no gaps or no offsets, and is checked on what it does take.
Case as_far_as_taken(Case subject, const Family& family, const Device& device);

// The same problem, with offsets, gaps and a beta.
Case with_offsets_and_gaps(Case subject);

// The message of a config that is right on its own problem, and fails on this case.
std::string failure_on(const Case& other, const std::string& message);

}  // namespace clsweep
