#pragma once

#include "db/store.hpp"
#include "kernels/family.hpp"

namespace clsweep {

// How much of a target's work is tuned. All but the time count problems.
struct Coverage {
  std::int64_t tuned = 0;
  std::int64_t stale = 0;  // with winners only of kernels that have changed since
  std::int64_t misses = 0;
  std::optional<std::int64_t> last_tuned_at;
};

// By target.
std::map<std::string, Coverage> coverage_of(const Store& store, const Families& families);

// Some of those that count as stale, in order.
std::vector<std::string> stale_problems(const Store& store, const Families& families,
                                        const std::string& target, std::int64_t limit);

}  // namespace clsweep
