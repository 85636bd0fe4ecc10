// The table of tuned ranges. It keeps the latest record of a range for each set of kernels.
#pragma once

#include "db/store.hpp"

namespace clsweep {

// Nothing for one of a later release.
std::optional<Range> known_range(const std::string& text);

// Latest first. A filter's problem must be the range itself.
std::vector<StoredRange> stored_ranges(const Store& store, const Filter& filter);
// Moves `position`, which starts at 0, past the one that it returns.
std::optional<StoredRange> next_range(const Store& store, std::int64_t& position,
                                      const Filter& filter);

// Whatever is there. It clears the misses that the range covers.
void save_range(Store& store, const StoredRange& range);
std::int64_t prune_ranges(Store& store, const Filter& filter);

}  // namespace clsweep
