// Two implementations side by side: what was measured, and what follows from it.
#pragma once

#include <array>

#include "wire/json.hpp"

namespace clsweep {

template <typename Value>
using Both = std::array<Value, 2>;

// One config on one side.
struct Run {
  std::string family;
  Config config;
  Match match = Match::exact;
  Outcome outcome = Outcome::ok;
  std::string message;
  std::optional<Timing> timing;
  std::optional<double> max_error;
  std::optional<double> build_seconds;
};

// Above 1, the second is faster.
struct Ratio {
  double value;
  double noise;  // as a fraction

  [[nodiscard]] bool within_noise() const { return std::max(value, 1 / value) <= 1 + noise; }
};

struct ComparedProblem {
  Problem problem;
  std::int64_t count = 1;
  std::string name;
  Both<Run> own;
  std::optional<Both<Run>> shared;  // the first side's best config that is valid on both
  std::string lacking;              // why that is not its winner
};

// The trials of one family that ended the same way.
struct Failures {
  std::string family;
  Outcome outcome;
  std::int64_t count;
  std::string example;
};

struct Side {
  Device device;
  std::map<std::string, double> probes;  // by the names in probe_kinds
  std::vector<Failures> failures;
};

struct ProbeKind {
  std::string_view name;
  std::string_view title;
  bool lower_is_better = false;
};
inline constexpr auto probe_kinds = std::to_array<ProbeKind>({
    {"launch", "one launch, microseconds", true},
    {"bandwidth", "copying, GB/s"},
    {"arithmetic", "f32 arithmetic, GFLOP/s"},
    {"word_stores", "word stores, 10^9 a second"},
    {"byte_stores", "byte stores, 10^9 a second"},
});

enum class Method : std::uint8_t {
  alternating,  // both sides were measured together
  stored,       // times are those of sweeps
  baseline,     // the first side's stored configs ran again on the second
};
inline constexpr Names<Method, 3> method_names{{"alternating", "stored", "baseline"}};

struct Comparison {
  Method method;
  Both<Side> sides;
  Pairing pairing = Pairing::different;
  Origin origin;
  double least_noise = 0;
  std::vector<ComparedProblem> problems;

  // Nothing unless both have a time, by the same timer.
  [[nodiscard]] std::optional<Ratio> ratio(const Run& first, const Run& second) const;
  // Whether a baseline's config has failed or slowed down.
  [[nodiscard]] bool has_regressed(const ComparedProblem& row) const;
};

// The last three multiply to give the first.
struct Breakdown {
  std::optional<Ratio> overall;
  std::optional<Ratio> features;
  std::optional<Ratio> same_kernel;
  std::optional<Ratio> retuning;
};
Breakdown breakdown_of(const Comparison& comparison, const ComparedProblem& row);

// Over the problems that both sides ran.
struct Totals {
  std::int64_t problems = 0;
  Both<double> weighted_us{};
  std::optional<Ratio> weighted;
  Breakdown means;  // geometric
};
Totals totals_of(const Comparison& comparison);

json::object to_json(const Comparison& comparison);
// Throws an InputError that names the field at fault.
Comparison comparison_from(const json::value& value);

}  // namespace clsweep
