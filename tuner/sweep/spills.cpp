#include "tuner/sweep/spills.hpp"

namespace clsweep {

void Spills::note(const Family& family, const Problem& problem, const RegisterPressure& pressure,
                  double time_us) {
  Timed& timed = records_[&family].problems[problem];
  timed.times_us[pressure].insert(time_us);
  timed.best_us = std::min(timed.best_us, time_us);
}

bool Spills::is_hopeless_by(std::int64_t RegisterPressure::* sign, const Record& record,
                            const RegisterPressure& pressure) {
  // Both are against the family's best time on the same problem.
  constexpr double good = 1.5;
  constexpr double bad = 2;
  constexpr std::int64_t harmless_excess = 128;
  constexpr std::ptrdiff_t losers_needed = 3;

  std::int64_t healthy = 0;
  for (const auto& [problem, timed] : record.problems) {
    for (const auto& [tried, times] : timed.times_us) {
      if (*times.begin() <= good * timed.best_us) healthy = std::max(healthy, tried.*sign);
    }
  }
  if (pressure.*sign < healthy + harmless_excess) return false;
  std::ptrdiff_t losers = 0;
  for (const auto& [problem, timed] : record.problems) {
    for (const auto& [tried, times] : timed.times_us) {
      // A far larger spill says nothing of this one.
      if (tried.*sign >= healthy + harmless_excess && tried.*sign <= 2 * pressure.*sign)
        losers += std::distance(times.lower_bound(bad * timed.best_us), times.end());
    }
  }
  return losers >= losers_needed;
}

bool Spills::is_hopeless(const Family& family, const RegisterPressure& pressure) const {
  const auto found = records_.find(&family);
  return found != records_.end() &&
         (is_hopeless_by(&RegisterPressure::private_bytes, found->second, pressure) ||
          is_hopeless_by(&RegisterPressure::work_items_lost, found->second, pressure));
}

bool Spills::gets_a_chance(const Family& family) {
  constexpr int one_in = 8;
  return ++records_[&family].doubted % one_in == 0;
}

}  // namespace clsweep
