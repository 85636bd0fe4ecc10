#pragma once

#include "tuner/search/search.hpp"
#include "tuner/sweep/sweep.hpp"
#include "worker/requests.hpp"

namespace clsweep {

// The sweep of one problem: its search and its standings, kept in step with the database. It runs
// nothing itself.
class Contest {
 public:
  struct Tally {
    std::int64_t evaluated = 0;
    std::int64_t failed = 0;
    std::int64_t pending = 0;
    std::int64_t since_gain = 0;  // trials
    double seconds = 0;
    double checking_seconds = 0;
  };

  Contest(WorkloadEntry entry, const Device& device, const Families& families, Store& store,
          const SweepOptions& options);
  Contest(const Contest&) = delete;
  Contest& operator=(const Contest&) = delete;

  [[nodiscard]] const WorkloadEntry& entry() const { return entry_; }
  [[nodiscard]] const Device& device() const { return device_; }
  [[nodiscard]] const Family& family_of(const Candidate& candidate) const;
  [[nodiscard]] Case case_of(const Candidate& candidate) const;
  Tally& tally() { return tally_; }
  [[nodiscard]] const Tally& tally() const { return tally_; }

  // Proposals: none that the database already has a verdict on.
  [[nodiscard]] bool wants_more() const;
  std::optional<Candidate> propose(bool may_build);
  // Returns whether the config is worth trying here.
  bool suggest(const std::string& family, Config config, bool urgent);
  // Compiling the geometry in often gains a little, so a config that leads is tried that way too.
  void suggest_fixed_twin(const Candidate& candidate);
  // Another problem's config, with this one's launch parameters if need be. Nothing if it has been
  // tried, or is not worth it.
  [[nodiscard]] std::optional<Candidate> adopted(const Case& other) const;
  // Makes a proposal of it.
  std::optional<Candidate> enter(const Candidate& candidate);
  void close(const Family& family);
  void give_up() { exhausted_ = true; }

  // Trials. `slowdown` is how much slower the device is running than when the sweep began.
  void begin(const Candidate& candidate);
  void undo_begin(const Candidate& candidate);
  void record(const Candidate& candidate, const Report& report, bool checked, double slowdown);
  void disqualify(const Candidate& candidate, const Report& report);

  // Standings, by the times of trials.
  [[nodiscard]] std::optional<double> time_of(const Candidate& candidate) const;
  [[nodiscard]] std::vector<Candidate> fastest(std::size_t count) const;
  [[nodiscard]] std::vector<Candidate> fastest_of_each_family() const;
  [[nodiscard]] std::optional<double> best_us() const;
  [[nodiscard]] std::optional<double> best_checked_us() const { return best_checked_us_; }
  [[nodiscard]] const std::optional<Candidate>& default_candidate() const { return default_; }
  [[nodiscard]] std::optional<double> default_us() const {
    return default_ ? time_of(*default_) : std::nullopt;
  }
  void retime(const Candidate& candidate, double time_us) { times_.at(candidate) = time_us; }

  // Winners: at most one for each family, fastest first.
  [[nodiscard]] std::vector<Candidate> winners() const;
  [[nodiscard]] bool is_general(const Candidate& winner) const {
    return winners_.at(winner).general;
  }
  // Those that may be served for other shapes: the best built-in one, and each of a user's own.
  [[nodiscard]] std::vector<Candidate> champions() const;
  // Makes these the only winners.
  void crown(const std::map<Candidate, Timing>& winners);
  // It has passed on the other shapes that its family takes, if there were `any`.
  void mark_examined(const Candidate& winner, bool any);
  [[nodiscard]] bool is_examined(const Candidate& winner) const {
    return is_general(winner) || examined_.contains(winner);
  }

  // Whether finals have been held, and nothing since has put their result in doubt.
  [[nodiscard]] bool is_settled() const;
  void settle() { settled_us_ = best_us(); }

 private:
  void load_trials();
  void load_winners();
  void suggest_starting_points();
  [[nodiscard]] std::optional<Candidate> candidate_for(const std::string& family,
                                                       const Config& config) const;
  [[nodiscard]] std::optional<Candidate> current_candidate(const Subject& subject) const;
  [[nodiscard]] Subject subject_of(const Candidate& candidate) const;
  [[nodiscard]] bool deserves_retry(const Trial& trial) const;
  std::optional<Candidate> unless_known(const Candidate& proposal);
  void learn(const Candidate& candidate, const Trial& trial, double slowdown);

  WorkloadEntry entry_;
  const Device& device_;
  Store& store_;
  const SweepOptions& options_;
  std::vector<FamilyOffer> offers_;
  Search search_;
  std::optional<Candidate> default_;
  std::map<Candidate, double> times_;
  std::optional<double> best_checked_us_;
  std::optional<double> best_unfixed_us_;
  std::optional<double> settled_us_;
  std::map<Candidate, Winner> winners_;
  std::set<Candidate> examined_;
  std::int64_t next_fixing_ = 48;  // in trials
  std::optional<Trial> before_begin_;
  Tally tally_;
  bool exhausted_ = false;
};

}  // namespace clsweep
