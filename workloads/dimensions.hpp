// The sizes of a model that a user sets by name.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace clsweep {

struct Dimension {
  std::int64_t least = 0;
  std::int64_t most = 0;
};

using Dimensions = std::map<std::string, Dimension>;

// The one that built-in transformers have.
inline constexpr const char* sequence_length = "sequence_length";

// From settings such as "batch_size=1" and "tokens=1..512". Throws an InputError.
Dimensions parse_dimensions(const std::vector<std::string>& settings);

}  // namespace clsweep
