#pragma once

#include <map>
#include <set>

#include "tuner/search/search.hpp"
#include "wire/records.hpp"

namespace clsweep {

// What a race between a winner and the default has shown.
struct Gain {
  double speed_up = 1;
  double spread = 0;  // as a fraction of it

  [[nodiscard]] bool is_within_noise() const {
    constexpr double least_spread = 0.02;
    return std::abs(speed_up - 1) <= std::max(spread, least_spread) * std::max(speed_up, 1.0);
  }
};

// How fast one problem's candidates are, and which are its winners.
class Standings {
 public:
  // By the times of trials and races, as the device ran when the sweep began.
  [[nodiscard]] std::optional<double> time_of(const Candidate& candidate) const;
  [[nodiscard]] std::vector<Candidate> fastest(std::size_t count) const;
  [[nodiscard]] std::vector<Candidate> fastest_of_each_family() const;
  [[nodiscard]] std::optional<double> best_us() const;
  [[nodiscard]] std::optional<double> best_checked_us() const { return best_checked_us_; }
  void set_time(const Candidate& candidate, double time_us, bool checked = false);
  // It takes no further part in this sweep. If it is a winner, it stays one.
  void retire(const Candidate& candidate);

  // At most one for each family, fastest first.
  [[nodiscard]] std::vector<Candidate> winners() const;
  std::map<Candidate, Winner>& records() { return winners_; }
  [[nodiscard]] const std::map<Candidate, Winner>& records() const { return winners_; }

 private:
  std::map<Candidate, double> times_;
  std::optional<double> best_checked_us_;
  std::map<Candidate, Winner> winners_;
};

}  // namespace clsweep
