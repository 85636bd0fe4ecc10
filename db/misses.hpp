// Problems that applications ran without an exact config. Storing a winner removes its miss.
#pragma once

#include "db/store.hpp"
#include "wire/json.hpp"

namespace clsweep {

struct StoredMiss {
  std::string target;
  std::string problem;
  std::int64_t calls;
  double cost;  // the operations of all its calls
  std::int64_t first_at;
  std::int64_t last_at;
  std::int64_t claims;
  std::int64_t claimed_until;
};

json::object to_json(const StoredMiss& miss);

// Costliest first.
std::vector<StoredMiss> list_misses(const Store& store, const std::optional<std::string>& target,
                                    std::int64_t limit);
std::int64_t count_misses(const Store& store);

void add_miss(Store& store, const std::string& target, const Problem& problem, std::int64_t calls);
void forget_miss(Store& store, const std::string& target, const std::string& problem);
void forget_misses_before(Store& store, std::int64_t time);

enum class Folding : std::uint8_t { off, on };

// The costliest that nobody holds. They are held for `lease_seconds`, and from their third claim on
// for a day, so that one that cannot be tuned does not take all the time. With folding, many that
// make a range count as one.
std::vector<StoredMiss> claim_misses(Store& store, const std::string& target, std::int64_t limit,
                                     double lease_seconds, Folding folding);

}  // namespace clsweep
