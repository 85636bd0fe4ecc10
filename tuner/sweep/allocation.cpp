#include "tuner/sweep/allocation.hpp"

#include <algorithm>

namespace clsweep {

std::size_t most_deserving(std::span<const Claim> claims) {
  constexpr double even_part = 0.45;
  constexpr double trials_to_halve_room = 60;
  double total_us = 1e-9;
  for (const Claim& claim : claims) total_us += claim.workload_us;
  const auto served = [&](const Claim& claim) {
    const double share = even_part / static_cast<double>(claims.size()) +
                         (1 - even_part) * claim.workload_us / total_us;
    const double room = 1 / (1 + claim.trials_since_gain / trials_to_halve_room);
    return claim.seconds_spent / (share * room);
  };
  return std::ranges::min_element(claims, {}, served) - claims.begin();
}

}  // namespace clsweep
