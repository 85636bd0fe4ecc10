#include "worker/worker.hpp"

#include <fmt/core.h>

#include "os/clock.hpp"
#include "worker/allowances.hpp"
#include "worker/deadline.hpp"
#include "worker/protocol.hpp"

namespace clsweep {
namespace {

using Mode = os::MachineLock::Mode;

constexpr double preparing_seconds = 600;
constexpr double poll_seconds = 0.02;

double running_seconds() { return now() - frozen_seconds(); }

}  // namespace

Worker::Worker(LocalDevice local, WorkerLimits limits)
    : local_(std::move(local)), limits_(std::move(limits)) {
  limits_.should_stop = [own = limits_.should_stop] { return own() || Deadline::has_passed(); };
}

Report Worker::ask(const Request& request) {
  // A pause would be in the times that the worker took.
  for (int attempts_left = 3;; --attempts_left) {
    const double frozen = frozen_seconds();
    Report report = ask_once(request);
    if (frozen_seconds() == frozen || is_failure(report.outcome) || attempts_left == 1)
      return report;
  }
}

Report Worker::ask_once(const Request& request) {
  if (limits_.should_stop()) throw Stopped();
  const Device& device = local_.device;
  const bool builds = request.action == Action::build || request.action == Action::build_afresh;
  const Turn turn(builds || device.shares_host() ? "cpu" : device.hardware,
                  builds ? Mode::shared : Mode::exclusive, limits_.should_stop, limits_.clock);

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
    data_bytes_ = std::max(data_bytes_, kept + 3 * testbed_bytes(request.data()));
  }
  // Windows also charges a process for what it holds in a GPU's memory.
  process_->cap_memory(2 * (limits_.memory_bytes + data_bytes_) + testbed_allowance(device));
  process_->send(to_text(message));
  try {
    const double start = running_seconds();
    Report report = await_report(limits_.memory_bytes + data_bytes_);
    busy_seconds_ += running_seconds() - start;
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
  for (double since = running_seconds();;) {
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
      since = running_seconds();
      patience = std::array{preparing_seconds, limits_.build_seconds, limits_.launch_seconds}.at(
                     static_cast<std::size_t>(stage)) +
                 4 * fields.number("seconds");
    } else if (const auto& ending = process_->ending()) {
      return blame(stage, Outcome::crashed, "the worker ended with " + *ending);
    } else if (process_->resident_bytes() > memory_limit) {
      return blame(stage, Outcome::out_of_memory,
                   fmt::format("the worker passed its limit of {} MiB", memory_limit >> 20));
    } else if (running_seconds() - since > patience) {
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

}  // namespace clsweep
