#include "worker/worker.hpp"

#include <fmt/core.h>

#include <thread>

#include "os/clock.hpp"
#include "worker/allowances.hpp"
#include "worker/protocol.hpp"

namespace clsweep {
namespace {

using Mode = os::MachineLock::Mode;

constexpr double preparing_seconds = 600;
constexpr double poll_seconds = 0.02;

// A process's turn on a piece of hardware. Timing is exclusive. Builds share the host's turn, and
// so wait while a device that they would disturb is timed.
class Turn {
 public:
  Turn(const std::string& hardware, Mode mode, const std::function<bool()>& should_stop)
      : lock_(hardware) {
    // Whoever holds the gate goes next, so that no process starves.
    const os::MachineLock gate(hardware + "-gate");
    const auto wait_for = [&](const os::MachineLock& lock, Mode wanted) {
      while (!lock.try_lock(wanted)) {
        if (should_stop()) throw Stopped();
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
      }
    };
    wait_for(gate, Mode::exclusive);
    wait_for(lock_, mode);
  }

 private:
  os::MachineLock lock_;
};

}  // namespace

Worker::Worker(LocalDevice local, WorkerLimits limits)
    : local_(std::move(local)), limits_(std::move(limits)) {}

Report Worker::ask(const Request& request) {
  if (limits_.should_stop()) throw Stopped();
  const Device& device = local_.device;
  const bool builds = request.action == Action::build || request.action == Action::build_afresh;
  const Turn turn(builds || device.shares_host() ? "cpu" : device.hardware,
                  builds ? Mode::shared : Mode::exclusive, limits_.should_stop);

  // Compilers leak. Start afresh well before that would be blamed on a config.
  if (process_ && process_->resident_bytes() > limits_.memory_bytes / 2 + data_bytes_)
    process_.reset();
  json::object message = to_json(request);
  if (!process_) {
    process_ = start_worker(local_.driver);
    message["device"] = local_.index;
    json::array& families = message["families"].emplace_array();
    for (const auto& family : local_.own_families) families.emplace_back(family->bundle());
  }
  if (!builds) {
    const std::int64_t kept = device.shares_host() ? testbed_allowance(device) : 0;
    data_bytes_ = std::max(data_bytes_, kept + 3 * testbed_bytes(request.subject));
  }
  // Windows also charges a process for what it holds in a GPU's memory.
  process_->cap_memory(2 * (limits_.memory_bytes + data_bytes_) + testbed_allowance(device));
  process_->send(to_text(message));
  try {
    const double start = now();
    Report report = await_report(limits_.memory_bytes + data_bytes_);
    busy_seconds_ += now() - start;
    if (report.outcome > Outcome::build_failed) process_.reset();
    return report;
  } catch (...) {
    process_.reset();
    throw;
  }
}

Report Worker::await_report(std::int64_t memory_limit) {
  Stage stage = Stage::preparing;
  double patience = preparing_seconds;
  for (double since = now();;) {
    if (const auto line = process_->receive(poll_seconds)) {
      const json::value message = parse_json(*line);
      const JsonFields fields(message);
      if (fields.has("error")) throw WorkerTrouble(fields.text("error"));
      if (fields.has("outcome")) {
        process_->take_errors();
        return report_from(message);
      }
      if (!fields.has("stage")) continue;
      stage = fields.choice("stage", stage_names);
      since = now();
      patience = std::array{preparing_seconds, limits_.build_seconds, limits_.launch_seconds}.at(
                     static_cast<std::size_t>(stage)) +
                 4 * fields.number("seconds");
    } else if (const auto& ending = process_->ending()) {
      return blame(stage, Outcome::crashed, "the worker ended with " + *ending);
    } else if (process_->resident_bytes() > memory_limit) {
      return blame(stage, Outcome::out_of_memory,
                   fmt::format("the worker passed its limit of {} MiB", memory_limit >> 20));
    } else if (now() - since > patience) {
      return blame(stage, Outcome::timeout, fmt::format("no answer in {:.3g} s", patience));
    }
    if (limits_.should_stop()) throw Stopped();
  }
}

Report Worker::blame(Stage stage, Outcome outcome, const std::string& what_happened) {
  std::string message = fmt::format("{} while {}", what_happened, stage_names[stage]);
  if (const auto errors = printable(process_->take_errors()); !errors.empty())
    message += ": " + errors;
  if (stage == Stage::preparing) throw WorkerTrouble(message);
  return {outcome, message};
}

Report check_thoroughly(Worker& worker, const Case& subject, double expected_us) {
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
