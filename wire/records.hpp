// What is stored and served.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kernels/problem.hpp"
#include "kernels/space.hpp"

namespace clsweep {

enum class Outcome : std::uint8_t {
  started,  // and never finished: the machine froze, or the tuner was killed
  ok,
  slow,     // a small part of the problem already took longer than the best config's whole
  skipped,  // one launch would have taken too long
  build_failed,
  wrong,
  crashed,
  timeout,
  out_of_memory,
  device_lost,
};
inline constexpr Names<Outcome, 10> outcome_names{{"started", "ok", "slow", "skipped",
                                                   "build_failed", "wrong", "crashed", "timeout",
                                                   "out_of_memory", "device_lost"}};

constexpr bool is_failure(Outcome outcome) { return outcome >= Outcome::build_failed; }

// The only timer: the host's clock around back-to-back calls. Drivers' event times can be wrong.
inline constexpr std::string_view host_timer = "host";

struct Timing {
  double time_us = 0;
  double spread = 0;  // of the samples, as a fraction of their median
  std::string timer{host_timer};
};

// One config for one problem on one target. The problem stays text, so that records of a later
// release, with operations that this one lacks, pass through whole.
struct Subject {
  std::string target;
  std::string problem;
  std::string family;
  std::string family_hash;
  Config config;
};

struct Origin {
  std::string host;
  std::int64_t at = 0;  // seconds since 1970
};

struct Trial {
  Subject subject;
  Outcome outcome = Outcome::started;
  std::optional<Timing> timing;
  bool checked = false;
  std::int64_t attempts = 1;
  std::string message;
  Origin origin;
};

// A family's best config, which has passed every check on its problem.
struct Winner {
  Subject subject;
  std::string kind;
  Timing timing;
  bool general = false;  // also right on small, odd and offset shapes, so it may serve others
  Origin origin;
};

enum class Match : std::uint8_t { exact, nearest, related, by_default };
inline constexpr Names<Match, 4> match_names{{"exact", "nearest", "related", "default"}};

struct Choice {
  std::string family;
  std::string family_hash;
  Config config;
  Match match = Match::by_default;
  std::optional<Timing> timing;  // only if measured for this problem on this target
  bool inherited = false;        // it won on this target, with another version of the kernel
};

// What to run: the first choice, or else one of the others.
struct Result {
  std::string device;
  std::string target;
  Problem problem;
  std::vector<Choice> choices;
  bool due = false;  // it was tuned, but its kernels have changed since
};

inline double gflops(const Problem& problem, double time_us) {
  return flops(problem) / time_us / 1e3;
}

}  // namespace clsweep
