// The one way to write a problem: "gemm m=512 n=3072 k=768 type=f16 tb=1".
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "kernels/range.hpp"

namespace clsweep {

// A problem or a range, with its place in a workload, which is no part of its identity.
struct WorkloadEntry {
  Problem problem;  // of a range, the largest
  std::int64_t count = 1;
  std::string name;
  std::optional<Sizes> least;  // only of a range

  static WorkloadEntry of(const Range& range, std::int64_t count = 1, std::string name = "") {
    return {range.largest, count, std::move(name),
            range.is_single() ? std::nullopt : std::optional(range.least)};
  }
  [[nodiscard]] Range range() const { return {problem, least.value_or(sizes_of(problem))}; }
};

// All throw an InputError that names the key at fault. The first gives three for "pass=all". The
// second takes a single problem too.
std::vector<WorkloadEntry> parse_entries(std::string_view text);
Range parse_range(std::string_view text);
Problem parse_problem(std::string_view text);

// The entries for the gradients of this one's inputs.
std::vector<WorkloadEntry> backward_passes(const WorkloadEntry& entry);

// Sizes first, defaults left out.
std::string to_string(const Problem& problem);
std::string to_string(const Range& range);
std::string to_string(const WorkloadEntry& entry);

// Of a printed problem, which may be a later release's.
std::string without_key_const(std::string text);

// Those of the problem's operation.
std::vector<Key> keys_of(const Problem& problem);
// Those that a valid problem may have, in order.
std::vector<std::string_view> offered_words(const Key& key);
// By their names in family files. A word counts as its position.
std::map<std::string, std::int64_t> numbers_of(const Problem& problem);

}  // namespace clsweep
