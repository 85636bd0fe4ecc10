#pragma once

#include "db/store.hpp"
#include "tuner/sweep/evaluator.hpp"

namespace clsweep {

// Runs the probes from which the cost model takes its constants, and stores them with the target,
// unless it has them. If one fails, the model goes on with the device's description.
void calibrate(Store& store, const Device& device, Evaluator& evaluator);

}  // namespace clsweep
