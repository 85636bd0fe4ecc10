// The end of a sweep: each problem's finalists race, its winner is checked on other shapes, and
// then timed against the default.
#pragma once

#include <list>

#include "tuner/sweep/races.hpp"

namespace clsweep {

class Finals {
 public:
  Finals(const SweepContext& context, Trials& trials, Races& races)
      : context_(context), trials_(trials), races_(races) {}

  // An estimate, for deciding when the search must stop.
  [[nodiscard]] double seconds_needed(const std::list<ProblemSweep>& problems) const;
  // Cut short, it leaves every stored winner checked on its own problem at least.
  void hold(std::list<ProblemSweep>& problems, double until);
  void time_gains(std::list<ProblemSweep>& problems, double until);

 private:
  [[nodiscard]] double round_seconds(const ProblemSweep& problem) const;
  [[nodiscard]] double pair_seconds(const std::list<ProblemSweep>& problems) const;
  // Returns the problems whose winner failed.
  std::vector<ProblemSweep*> check_on_other_shapes(const std::vector<ProblemSweep*>& problems);

  const SweepContext& context_;
  Trials& trials_;
  Races& races_;
};

}  // namespace clsweep
