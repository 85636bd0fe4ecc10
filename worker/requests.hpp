// What a worker can be asked, and what it reports.
#pragma once

#include "checking/case.hpp"
#include "checking/reference.hpp"
#include "device/pressure.hpp"
#include "wire/records.hpp"

namespace clsweep {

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
  timer,
  cache
};
inline constexpr Names<Probe, 8> probe_names{{"answer", "launch", "bandwidth", "arithmetic",
                                              "word_stores", "byte_stores", "timer", "cache"}};

struct Request {
  Action action;
  Case subject;
  Inputs inputs = Inputs::real;  // check
  std::int64_t calls = 1;        // check: all must give the same bits; time: how many
  double expected_us = 0;        // check and time: of one call, if known
  double best_us = 0;            // attempt: a config that cannot beat this is cut short
  double max_launch_us = 0;      // attempt: 0 for no limit
  // time: a larger problem of the same form, whose buffers spare making others
  std::optional<Problem> room;

  [[nodiscard]] Case data() const {
    return room ? dense_case(*room, subject.family, subject.config) : subject;
  }
};

Request probe_request(Probe probe);

struct Report {
  Outcome outcome = Outcome::ok;
  std::string message;
  Timing timing;
  double max_error = 0;
  double reading = 0;         // of a probe; see worker/process/probes.hpp
  RegisterPressure pressure;  // of a build

  [[nodiscard]] bool ok() const { return outcome == Outcome::ok; }
};

std::string to_string(const Report& report);

}  // namespace clsweep
