// What tune says at its end: JSON, every row for a pipe, or a digest for a terminal.
#pragma once

#include "cli/tune_digest.hpp"
#include "reports/listings.hpp"

namespace clsweep::cli {

class TuneOutcomes {
 public:
  explicit TuneOutcomes(const Arguments& arguments);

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
  void print_tables() const;
  void print_digest() const;

  const Arguments& arguments_;
  bool for_terminal_;
  Table table_;
  Table ranges_;
  Shortlist short_table_{table_};
  Shortlist short_ranges_{ranges_};
  TuneDigest digest_;
  std::map<std::string, std::pair<WeightedTotal, WeightedTotal>> totals_;
  std::string records_;  // as JSON text, which is far smaller than its values
  std::size_t problems_ = 0;
  std::size_t untuned_ = 0;
};

}  // namespace clsweep::cli
