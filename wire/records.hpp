// What is stored and served.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kernels/range.hpp"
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

// The configs that serve a range. Like a subject's problem, ranges stay text.
struct StoredRange {
  struct Part {
    std::string range;
    std::string family;
    std::string family_hash;
    Config config;
  };

  std::string target;
  std::string range;
  std::vector<Part> parts;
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
  std::string range;             // the tuned range that it comes from, if any

  // Tuning its problem is then not called for, so that is no miss.
  [[nodiscard]] bool is_tuned() const {
    return match == Match::exact || (match == Match::nearest && !range.empty());
  }
};

inline bool same_kernels(const Choice& a, const Choice& b) {
  return a.family == b.family && a.config == b.config;
}

inline bool same_choice(const Choice& a, const Choice& b) {
  return same_kernels(a, b) && a.match == b.match && a.range == b.range;
}

// A choice, and the sizes that it serves.
struct Stretch {
  Box sizes;
  Choice choice;
};

// What to run: the first choice, or else one of the others.
struct Result {
  std::string device;
  std::string target;
  Problem problem;
  std::vector<Choice> choices;
  bool due = false;  // it was tuned, but its kernels have changed since

  // These only for a range. `problem` and `choices` are then those of its largest size.
  std::optional<Sizes> least;
  std::vector<Stretch> parts;
  std::int64_t programs = 0;  // that its parts run between them

  [[nodiscard]] bool is_tuned() const {
    return choices.front().is_tuned() &&
           std::ranges::all_of(parts, &Choice::is_tuned, &Stretch::choice);
  }
  [[nodiscard]] Range range() const { return {problem, least.value_or(sizes_of(problem))}; }
};

inline double gflops(const Problem& problem, double time_us) {
  return flops(problem) / time_us / 1e3;
}

}  // namespace clsweep
