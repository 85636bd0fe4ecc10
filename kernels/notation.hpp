// The one way to write a problem: "gemm m=512 n=3072 k=768 type=f16 tb=1".
#pragma once

#include <string>
#include <string_view>

#include "kernels/problem.hpp"

namespace clsweep {

// A problem with its place in a workload, which is no part of its identity.
struct WorkloadEntry {
  Problem problem;
  std::int64_t count = 1;
  std::string name;
};

// Both throw an InputError that names the key at fault. The first gives three for "pass=all".
std::vector<WorkloadEntry> parse_entries(std::string_view text);
Problem parse_problem(std::string_view text);

// Sizes first, defaults left out.
std::string to_string(const Problem& problem);
std::string to_string(const WorkloadEntry& entry);

}  // namespace clsweep
