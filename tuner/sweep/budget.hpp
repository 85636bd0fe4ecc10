#pragma once

#include <atomic>

#include "os/work_clock.hpp"
#include "tuner/sweep/options.hpp"

namespace clsweep {

// A sweep's time. Safe from many threads.
class Budget {
 public:
  Budget(const Clock& clock, const SweepOptions& options)
      : clock_(clock),
        options_(options),
        start_(clock.seconds()),
        end_(options.budget_seconds * 0.98) {}

  [[nodiscard]] double total() const { return options_.budget_seconds; }
  [[nodiscard]] double spent() const { return clock_.seconds() - start_; }
  // When the work must end, by spent().
  [[nodiscard]] double end() const { return end_; }

  bool is_spent() {
    // After Ctrl-C, for storing a better config that has not yet been checked.
    constexpr double grace_seconds = 1;
    if (options_.interrupted()) end_ = std::min(end_.load(), spent() + grace_seconds);
    return spent() > end_;
  }

 private:
  const Clock& clock_;
  const SweepOptions& options_;
  double start_;
  std::atomic<double> end_;
};

}  // namespace clsweep
