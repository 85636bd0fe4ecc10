#pragma once

#include "tuner/sweep/trials.hpp"

namespace clsweep {

// Times candidates in alternation, which is fair however the device's speed drifts, and decides who
// wins.
class Races {
 public:
  Races(const SweepContext& context, Trials& trials) : context_(context), trials_(trials) {}

  // Whether a trial has beaten the stored winner, and there is time to prove it.
  [[nodiscard]] bool should_challenge(const ProblemSweep& problem, bool last_chance) const;
  // Times these, the default and the stored winners, checks the best, and stores the new winners.
  void hold(ProblemSweep& problem, std::vector<Candidate> challengers, int rounds);
  // For the gain that is reported. The default takes the place of a winner that proves slower.
  void time_against_default(ProblemSweep& problem, int rounds);
  // For the progress, now and then, while there is no time to check a new leader.
  void time_leader(ProblemSweep& problem);
  // What one round costs for a candidate.
  [[nodiscard]] double sample_seconds(double time_us) const;

  // How much slower the device is running than when the sweep began.
  [[nodiscard]] double slowdown() const { return slowdown_; }
  // Before each trial. It times a known config again now and then, to notice throttling.
  void watch_for_drift(ProblemSweep& problem, const Candidate& next);

 private:
  using Samples = std::map<Candidate, std::vector<double>>;

  std::optional<double> sample(ProblemSweep& problem, const Candidate& candidate);
  Samples run(ProblemSweep& problem, const std::vector<Candidate>& field, int rounds);
  std::map<Candidate, Timing> pick_winners(ProblemSweep& problem,
                                           const std::map<Candidate, Timing>& timings);
  void crown_fastest(ProblemSweep& problem, std::map<Candidate, Timing> timings);
  double least_slowdown(ProblemSweep& problem, const Candidate& known, int samples);
  void measure_drift(ProblemSweep& problem, const Candidate& known);
  void retime_recent_trials();

  const SweepContext& context_;
  Trials& trials_;
  double racing_seconds_ = 0;
  double progress_seconds_ = 0;
  double last_watch_ = 0;
  double slowdown_ = 1;
  // Tried since the last watch, when no slowdown was known.
  std::vector<std::pair<ProblemSweep*, Candidate>> recent_;
  int inquiries_left_ = 3;
};

}  // namespace clsweep
