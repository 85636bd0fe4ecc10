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

// Throws an InputError that names the key at fault.
WorkloadEntry parse_entry(std::string_view text);
inline Problem parse_problem(std::string_view text) { return parse_entry(text).problem; }

// Sizes first, defaults left out.
std::string to_string(const Problem& problem);
std::string to_string(const WorkloadEntry& entry);

}  // namespace clsweep
