#pragma once

#include "tuner/ranges/range_map.hpp"
#include "tuner/sweep/trials.hpp"

namespace clsweep {

// Finds the sizes that each config serves in a range whose landmarks have been tuned.
class RangeSweep {
 public:
  RangeSweep(const Range& range, const SweepContext& context, FaultTally& faults);

  // Returns false once there is nothing left to learn. Throws Stopped if the budget ends first.
  bool hold_next_race();
  void store() const;

  // Of configs at sizes.
  [[nodiscard]] std::int64_t timed() const { return timed_; }
  [[nodiscard]] std::int64_t failed() const { return failed_; }

 private:
  void enter_stored_configs();
  void build(const RangeMap::Race& race);
  // Before a program first runs at any other size.
  bool passes_at_a_landmark(const Case& subject);
  std::optional<double> sample(std::size_t entrant, const Case& subject, double expected_us);

  Range range_;
  const SweepContext& context_;
  FaultTally& faults_;
  Trials trials_;
  RangeMap map_;
  std::map<Sizes, ProblemSweep> landmarks_;
  std::int64_t timed_ = 0;
  std::int64_t failed_ = 0;
};

}  // namespace clsweep
