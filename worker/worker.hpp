#pragma once

#include <functional>
#include <limits>

#include "worker/installation.hpp"
#include "worker/protocol.hpp"
#include "worker/requests.hpp"
#include "worker/turn.hpp"

namespace clsweep {

struct WorkerLimits {
  double build_seconds = 120;
  double launch_seconds = 120;  // beyond four times what the launch should take
  std::int64_t memory_bytes = os::physical_memory() / 2;  // resident, apart from test data
  std::function<bool()> should_stop = os::interrupted;
  WorkClock* clock = nullptr;  // is held while another process has the hardware
};

// A worker could not do its part, such as making a problem's buffers. No config is to blame.
class WorkerTrouble : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A worker process on one device, under a deadline and a memory cap. It starts when first needed,
// and afresh after any fault, so that no config inherits another's damage.
class Worker {
 public:
  Worker(LocalDevice local, WorkerLimits limits);

  // Waits for its turn on the hardware. What the config does to the process is a report; other
  // trouble is thrown.
  Report ask(const Request& request);
  // Spent on requests, apart from waiting for turns.
  [[nodiscard]] double busy_seconds() const { return busy_seconds_; }

 private:
  Report ask_once(const Request& request);
  Report await_report(std::int64_t memory_limit);
  Report blame(Stage stage, Outcome outcome, const std::string& what_happened);

  LocalDevice local_;
  WorkerLimits limits_;
  std::unique_ptr<os::ChildProcess> process_;
  std::int64_t data_bytes_ = 0;
  double busy_seconds_ = 0;
};

// Repeated calls on exact and on real inputs. Returns the first fault, or the largest error.
Report check_thoroughly(auto& worker, const Case& subject, double expected_us = 0) {
  Report report;
  for (const Inputs inputs : {Inputs::integer, Inputs::real}) {
    report = worker.ask({.action = Action::check,
                         .subject = subject,
                         .inputs = inputs,
                         .calls = 2,
                         .expected_us = expected_us});
    if (!report.ok()) break;
  }
  return report;
}

}  // namespace clsweep
