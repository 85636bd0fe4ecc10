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
};

}  // namespace clsweep
