#pragma once

#include <deque>
#include <list>

#include "tuner/sweep/finals.hpp"
#include "tuner/sweep/spills.hpp"

namespace clsweep {

// Feeds the evaluator from a few hundred problems at most, sharing the time out among them.
class Schedule {
 public:
  // `until` is by Budget::spent(). `on_progress` is called often.
  Schedule(const SweepContext& context, FaultTally& faults, std::vector<WorkloadEntry> entries,
           double until, std::function<void()> on_progress);
  Schedule(const Schedule&) = delete;
  Schedule& operator=(const Schedule&) = delete;
  ~Schedule() { context_.evaluator.cancel_builds(); }

  // Throws Stopped if the budget ends first.
  void run();
  // Those that it has reached, in their order.
  [[nodiscard]] const std::list<ProblemSweep>& problems() const { return problems_; }

 private:
  struct Proposal {
    ProblemSweep* problem;
    Candidate candidate;
    RegisterPressure pressure;  // once it is built
  };
  struct Borrower {
    std::int64_t turns = 0;
    std::size_t known = 0;            // of the leaders
    std::vector<std::size_t> unseen;  // the latest last
  };

  [[nodiscard]] bool wants_more(const ProblemSweep& problem) const;
  [[nodiscard]] bool has_work() const;
  [[nodiscard]] bool search_is_over(double margin = 0) const;
  void stop_if_stalled();
  void search();
  void build_then_measure();
  void measure_while_building();
  void fill_builders(int capacity);
  void collect(double seconds);
  ProblemSweep* most_deserving_problem();
  std::optional<Candidate> borrowed_by(ProblemSweep& problem);
  std::optional<Candidate> proposal_for(ProblemSweep& problem, bool may_build);
  bool propose_next(bool may_build);
  void take_build(const Proposal& proposal, const std::optional<Report>& report, double seconds);
  bool passes_over(const Proposal& proposal);
  void measure_next();
  void follow_up(ProblemSweep& problem, const Candidate& tried);
  void drop_if_hopeless(const Family& family);
  void challenge(ProblemSweep& problem, bool last_chance);

  const SweepContext& context_;
  Evaluator& evaluator_;
  FaultTally& faults_;
  std::vector<WorkloadEntry> entries_;
  double start_;
  double until_;
  double last_gain_;
  bool stalled_ = false;
  std::function<void()> on_progress_;
  Trials trials_;
  Races races_;
  Finals finals_;
  Spills spills_;
  std::list<ProblemSweep> problems_;
  std::deque<Proposal> ready_;
  std::vector<Case> leaders_;  // each config that has led on some problem
  std::map<const ProblemSweep*, Borrower> borrowers_;
};

}  // namespace clsweep
