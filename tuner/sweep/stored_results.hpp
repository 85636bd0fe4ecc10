// Keeps a problem's sweep in step with the database.
#pragma once

#include "tuner/sweep/problem_sweep.hpp"

namespace clsweep {

// Takes in earlier trials and winners, and suggests what to try first.
void resume(ProblemSweep& problem, const SweepContext& context);

// Whether a proposal needs a trial. If the database has the answer, the search learns that instead.
bool needs_trial(ProblemSweep& problem, const Candidate& candidate, const SweepContext& context);

// The stored failures that keep it from serving.
std::vector<Trial> failures_against(const ProblemSweep& problem, const Candidate& candidate,
                                    const SweepContext& context);

// Marks a trial in the database while it runs. Unless its result has been stored by the end, the
// row is put back as it was.
class TrialInProgress {
 public:
  TrialInProgress(Subject subject, const SweepContext& context);
  TrialInProgress(const TrialInProgress&) = delete;
  TrialInProgress& operator=(const TrialInProgress&) = delete;
  ~TrialInProgress();

  // A trial that `clears` has passed every check, and so outweighs an earlier wrong result.
  void finish(Trial trial, bool clears);

 private:
  Store& store_;
  Subject subject_;
  std::optional<Trial> before_;
  bool marked_ = false;
};

// Puts a race's time into a candidate's trial.
void store_raced_time(const ProblemSweep& problem, const Candidate& candidate, const Timing& timing,
                      Store& store);

// Makes these the problem's only winners.
void crown(ProblemSweep& problem, const std::map<Candidate, Timing>& winners, Store& store);
void mark_general(ProblemSweep& problem, const Candidate& winner, Store& store);

// If a candidate that has failed was a winner, the one that it displaced comes back.
void depose(ProblemSweep& problem, const Candidate& failed, const SweepContext& context);

}  // namespace clsweep
