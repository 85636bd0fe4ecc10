// The one way to write a problem: "gemm m=512 n=3072 k=768 type=f16 tb=1".
#pragma once

#include <map>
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

// Those of the problem's operation.
std::vector<Key> keys_of(const Problem& problem);
// Those that a valid problem may have, in order.
std::vector<std::string_view> offered_words(const Key& key);
// By their names in family files. A word counts as its position.
std::map<std::string, std::int64_t> numbers_of(const Problem& problem);

}  // namespace clsweep
