// The checks that a config must pass before it is served.
#pragma once

#include "kernels/family.hpp"
#include "tuner/worker/worker.hpp"

namespace clsweep {

// Repeated calls on exact and on real inputs. Returns the first fault, or the largest error.
Report check_thoroughly(Worker& worker, const Case& subject, double expected_us = 0);

// The config on calls that its own problem does not exercise: small, odd and ragged shapes,
// offsets, wide leading dimensions and a beta. Calls that the family declines are left out.
std::vector<Case> awkward_cases(const Case& subject, const Family& family, const Device& device);

// The same problem, with offsets, gaps and a beta.
Case with_offsets_and_gaps(Case subject);

// The message of a config that is right on its own problem, and fails on this case.
std::string failure_on(const Case& other, const std::string& message);

// The keys of the programs that a case runs. Throws Declined if it cannot run.
std::vector<std::string> programs_of(const Case& subject, const Family& family,
                                     const Device& device);

}  // namespace clsweep
