// The end of a sweep as a person at a terminal wants it: short, with the gain and the next step.
#pragma once

#include "cli/output.hpp"
#include "tuner/sweep/sweep.hpp"

namespace clsweep::cli {

// A table that shows only its costliest rows, if it has many.
class Shortlist {
 public:
  explicit Shortlist(Table empty) : table_(std::move(empty)) {}

  void add(std::vector<std::string> cells, double cost);
  // A row with nothing to tell, which is only counted unless the table is short.
  void add_blank(std::vector<std::string> cells);
  [[nodiscard]] std::string text(std::string_view noun) const;

 private:
  static constexpr std::size_t most_rows = 12;

  Table table_;  // the first rows, in their order
  std::multimap<double, std::vector<std::string>, std::greater<>> costliest_;
  std::size_t rows_ = 0;
};

class TuneDigest {
 public:
  // `time_us` and `gain` are its winner's.
  void add(const TunedProblem& tuned, const std::string& device, std::optional<double> time_us,
           const std::optional<Gain>& gain);
  [[nodiscard]] std::string gains() const;
  [[nodiscard]] std::string next_steps(const Arguments& arguments, std::size_t problems,
                                       std::size_t untuned) const;

 private:
  struct Tally {
    std::int64_t problems = 0;
    std::int64_t tried = 0;
    std::int64_t failed = 0;
    // These are of the problems whose winner has raced the default.
    std::int64_t raced = 0;
    std::int64_t faster = 0;
    double default_us = 0;
    double tuned_us = 0;
  };

  std::map<std::string, Tally> tallies_;  // by device
  std::string costliest_;
  double greatest_cost_ = -1;
};

}  // namespace clsweep::cli
