#pragma once

#include "tuner/sweep/contest.hpp"
#include "worker/worker.hpp"

namespace clsweep {

// The device has been reset too often to go on.
class DeviceUnstable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Times and checks candidates on the device, and decides who wins.
class Referee {
 public:
  static constexpr int race_samples_long = 4;

  Referee(const LocalDevice& local, const WorkerLimits& limits, const SweepOptions& options);

  // One trial, from start to record.
  void try_out(Contest& contest, const Candidate& candidate);
  void record_failed_build(Contest& contest, const Candidate& candidate, const Report& report);

  // Whether a trial has beaten the stored winner, and there is time to prove it.
  [[nodiscard]] bool should_challenge(const Contest& contest, bool last_chance) const;
  // Times these and the stored winners in alternation, checks the best, and stores the new winners.
  void hold_race(Contest& contest, std::vector<Candidate> challengers, int rounds);
  // Returns whether the winner is right on these cases too.
  bool check_generality(Contest& contest, const Candidate& winner, const std::vector<Case>& cases);

  // Times a known config again now and then, to notice throttling.
  void watch_for_throttling(Contest& contest);

  // Whether a family has only failed, often enough to stop trying it.
  [[nodiscard]] bool has_given_up_on(const Family& family) const;
  void warn_of_failed_families() const;

 private:
  struct FamilyRecord {
    int failures = 0;
    bool fatal = false;
    bool has_passed = false;
    std::string first_message;
  };

  Report checked(Contest& contest, const std::function<Report()>& check);
  Report time(const Contest& contest, const Candidate& candidate, int samples_long);
  std::map<Candidate, Timing> race(Contest& contest, const std::vector<Candidate>& field,
                                   int rounds);
  bool passes_checks(Contest& contest, const Candidate& candidate);
  void disqualify(Contest& contest, const Candidate& candidate, const Report& report);
  [[nodiscard]] std::optional<Candidate> known_config(const Contest& contest) const;
  void note_slowdown(double ratio);
  void note(const Case& subject, const Family& family, const Report& report, bool was_checked);

  const Device& device_;
  const SweepOptions& options_;
  Worker worker_;
  double start_;
  double checking_seconds_ = 0;
  double racing_seconds_ = 0;
  double last_watch_;
  double slowdown_ = 1;
  bool warned_of_slowdown_ = false;
  int resets_ = 0;
  std::set<std::pair<const Contest*, Candidate>> proven_;
  std::set<std::string> passed_cases_;  // problems that share a winner share those too
  std::map<const Family*, FamilyRecord> records_;
};

}  // namespace clsweep
