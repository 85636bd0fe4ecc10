#pragma once

#include "db/store.hpp"
#include "tuner/sweep/budget.hpp"
#include "tuner/sweep/evaluator.hpp"

namespace clsweep {

// What all parts of one sweep share.
struct SweepContext {
  const Device& device;
  const Families& families;
  const SweepOptions& options;
  Store& store;
  Evaluator& evaluator;
  Budget& budget;
  // The problems that are tuned for a range's sake, whose winners must serve other sizes too.
  std::set<Problem> landmarks;

  // Such a call on a GPU lasts about as long as its launches take the host, which varies by half.
  [[nodiscard]] bool is_bound_by_launches(std::optional<double> time_us) const {
    return !device.shares_host() && time_us && *time_us < 30;
  }
};

}  // namespace clsweep
