// All that a maintainer wants to know of a machine's GPU, in one file.
#pragma once

#include "os/files.hpp"
#include "tuner/sweep/options.hpp"
#include "wire/survey.hpp"
#include "worker/installation.hpp"
#include "workloads/workloads.hpp"

namespace clsweep {

struct SurveyOrder {
  std::vector<LocalDevice> chosen;  // their hardware's other implementations are surveyed too
  Workload workload;                // if empty, a few common problems
  Families families;
  SweepOptions sweeps;  // their budgets are shares of the time until `end`
  double end = 0;       // by now()
  fs::path file;
  std::function<void(const Survey::Step&)> on_start;
};

// Runs doctor, conformance, sweeps and comparisons, with a database of its own. A step that fails
// stops no other. The file is written before each, so it tells of a machine that froze.
Survey take_survey(const Installation& installation, const SurveyOrder& order);

}  // namespace clsweep
