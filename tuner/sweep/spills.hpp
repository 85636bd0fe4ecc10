#pragma once

#include <limits>
#include <map>
#include <set>

#include "device/pressure.hpp"
#include "kernels/family.hpp"

namespace clsweep {

// Learns, for each family, under what pressure a config has spilt its registers and is
// hopeless. No figure means that by itself: PoCL gives every kernel private memory, and on NVIDIA
// a winner may have some.
class Spills {
 public:
  void note(const Family& family, const Problem& problem, const RegisterPressure& pressure,
            double time_us);

  // Whether it is well above that of any good config, and several like it have lost badly.
  [[nodiscard]] bool is_hopeless(const Family& family, const RegisterPressure& pressure) const;
  // For each config that seems so. One in a few is tried anyway, and may change the verdict.
  bool gets_a_chance(const Family& family);

 private:
  struct Timed {
    std::map<RegisterPressure, std::multiset<double>> times_us;
    double best_us = std::numeric_limits<double>::max();
  };
  struct Record {
    std::map<Problem, Timed> problems;
    int doubted = 0;
  };

  static bool is_hopeless_by(std::int64_t RegisterPressure::* sign, const Record& record,
                             const RegisterPressure& pressure);

  std::map<const Family*, Record> records_;
};

}  // namespace clsweep
