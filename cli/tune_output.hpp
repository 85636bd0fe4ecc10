// What tune says while it works, and at its end.
#pragma once

#include "cli/output.hpp"
#include "reports/listings.hpp"
#include "reports/table.hpp"
#include "tuner/sweep/sweep.hpp"

namespace clsweep::cli {

// One line that is rewritten on a terminal, and a line now and then in a log.
class ProgressLine {
 public:
  explicit ProgressLine(double budget) : budget_(budget) {}

  void show(const SweepProgress& progress) {
    if (progress.seconds < next_) return;
    next_ = progress.seconds + (terminal_ ? 0.2 : std::max(2.0, budget_ / 12));
    clear();
    fmt::print(stderr,
               "{:.0f} of {:.0f} s: {} configs tried, {} failed, {:.2f} times the default speed{}",
               progress.seconds, budget_, progress.evaluated, progress.failed, progress.speed_up,
               terminal_ ? "" : "\n");
  }

  void clear() const {
    if (terminal_) fmt::print(stderr, "\r\033[K");
  }

 private:
  double budget_;
  double next_ = 1;
  bool terminal_ = os::stderr_is_terminal();
};

class TuneOutcomes {
 public:
  explicit TuneOutcomes(const Arguments& arguments) : arguments_(arguments) {}

  void add(const TunedProblem& tuned, const Result& result);
  // A range that was tuned in the place of some of the problems.
  void add_folded(const TunedProblem& tuned);
  // One that the sweep had no time to look up.
  void add_unreached(const WorkloadEntry& entry, const Device& device);
  // Returns whether anything was tuned.
  [[nodiscard]] bool print_all() const;

 private:
  void add_range(const TunedProblem& tuned, const Result& result);
  void add_record(json::object record, const TunedProblem& tuned, const std::optional<Gain>& gain,
                  std::optional<double> default_us);

  const Arguments& arguments_;
  Table table_{{"device", "problem", ">default GFLOP/s", ">tuned GFLOP/s", ">speed-up", ">spread",
                "family", ">tried", ">failed"}};
  Table ranges_{{"device", "range", "sizes tuned", ">parts", ">programs", ">tried", ">failed"}};
  std::size_t rows_of_ranges_ = 0;
  std::map<std::string, std::pair<WeightedTotal, WeightedTotal>> totals_;
  std::string records_;  // as JSON text, which is far smaller than its values
  std::size_t problems_ = 0;
  std::size_t untuned_ = 0;
};

}  // namespace clsweep::cli
