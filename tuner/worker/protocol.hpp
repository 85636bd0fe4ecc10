// What the tuner and a worker say to each other: one JSON object a line. For each request the
// worker announces stages, by which the tuner knows how long to wait and whom to blame, and then
// reports.
#pragma once

#include "kernels/call.hpp"
#include "tuner/checking/reference.hpp"
#include "wire/json.hpp"

namespace clsweep {

// One config on one call.
struct Case {
  Problem problem;
  Call call;
  bool accumulates = false;
  std::string family;
  Config config;
};

Case dense_case(const Problem& problem, std::string family, Config config);
std::string to_string(const Case& subject);

enum class Action : std::uint8_t {
  build,         // into the cache, for another worker to load
  attempt,       // from a small part of the problem up to the whole, then time it
  check,         // against the reference
  time,          // back-to-back calls
  precompile,    // into the cache, so that an application compiles nothing
  build_afresh,  // where no cache can help, and time that
  probe,         // measures the device itself; the subject's family names the probe
};

enum class Probe : std::uint8_t {
  answer,
  launch,
  bandwidth,
  arithmetic,
  word_stores,
  byte_stores,
  timer
};
inline constexpr Names<Probe, 7> probe_names{
    {"answer", "launch", "bandwidth", "arithmetic", "word_stores", "byte_stores", "timer"}};

struct Request {
  Action action;
  Case subject;
  Inputs inputs = Inputs::real;  // check
  std::int64_t calls = 1;        // check: all must give the same bits; time: how many
  double expected_us = 0;        // check and time: of one call, if known
  double best_us = 0;            // attempt: a config that cannot beat this is cut short
  double max_launch_us = 0;      // attempt: 0 for no limit
};

Request probe_request(Probe probe);

struct Report {
  Outcome outcome = Outcome::ok;
  std::string message;
  Timing timing;
  double max_error = 0;
  double reading = 0;  // of a probe; see tuner/worker/probes.hpp

  [[nodiscard]] bool ok() const { return outcome == Outcome::ok; }
};

std::string to_string(const Report& report);

enum class Stage : std::uint8_t { preparing, building, running };
inline constexpr Names<Stage, 3> stage_names{{"preparing", "building", "running"}};

// The longest that one launch of a trial may take, unless the user says; 0 for no limit.
double usual_max_launch_seconds(const Device& device);

// A worker keeps the buffers of several problems, up to this many bytes.
std::int64_t testbed_allowance(const Device& device);
// Roughly what a worker needs for one problem's buffers.
std::int64_t testbed_bytes(const Case& subject);

json::object to_json(const Request& request);
json::object to_json(const Report& report);
Request request_from(const json::value& value);
Report report_from(const json::value& value);

// The median of the samples, with their spread.
Timing summarize(std::vector<double> samples_us);
// How many calls make a sample long enough for the host's clock.
std::int64_t calls_per_sample(double time_us);
// How many such samples long a timing is: `wanted`, or more if the device's steady speed needs it.
int samples_long_on(const Device& device, int wanted);

}  // namespace clsweep
