// Digests of winners and trials. They parse few configs, so they stay quick on large tables.
#pragma once

#include "db/store.hpp"

namespace clsweep {

// Of a target's problems with winners: those that got one last, newest first.
std::vector<std::string> latest_problems(const Store& store, const std::string& target,
                                         std::int64_t limit);
// Of the same: those that the other target has winners for too.
std::vector<std::string> latest_shared_problems(const Store& store, const std::string& target,
                                                const std::string& other, std::int64_t limit);
// Of a target's problems with winners: those that contain every word, in order, from the first past
// `after`.
std::vector<std::string> problems_containing(const Store& store, const std::string& target,
                                             const std::vector<std::string>& words,
                                             const std::string& after, std::int64_t limit);

struct TrialMark {
  std::string family;
  std::string family_hash;
  Outcome outcome;
  double time_us;  // 0 unless it succeeded
};

// Oldest first. Their times are whole seconds, so those of one second come by family and config.
std::vector<TrialMark> trial_marks(const Store& store, const std::string& target,
                                   const std::string& problem);

// One for each version of each family that has succeeded, fastest first.
std::vector<Trial> fastest_trials(const Store& store, const std::string& target,
                                  const std::string& problem);

// Trials of one family that failed with the same message.
struct FailureGroup {
  Trial latest;
  std::int64_t count;
};

// Largest first.
std::vector<FailureGroup> failure_groups(const Store& store, const std::string& target,
                                         const std::string& problem, std::int64_t limit);

}  // namespace clsweep
