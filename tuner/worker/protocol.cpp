#include "tuner/worker/protocol.hpp"

#include <fmt/core.h>

#include <cmath>

#include "device/quirks.hpp"
#include "kernels/notation.hpp"
#include "os/drivers.hpp"

namespace clsweep {
namespace {

constexpr Names<Action, 7> action_names{
    {"build", "attempt", "check", "time", "precompile", "build_afresh", "probe"}};
constexpr Names<Inputs, 2> input_names{{"real", "integer"}};

}  // namespace

Case dense_case(const Problem& problem, std::string family, Config config) {
  return {problem, dense_call(problem), false, std::move(family), std::move(config)};
}

std::string to_string(const Case& subject) {
  std::string text = to_string(subject.problem);
  if (subject.call != dense_call(subject.problem)) {
    for (const Role role : {Role::a, Role::b, Role::c}) {
      const auto& [offset, ld, stride] = subject.call[role];
      text +=
          fmt::format(", {} at {} with ld {} and stride {}", role_names[role], offset, ld, stride);
    }
  }
  return subject.accumulates ? text + ", adding to C" : text;
}

std::string to_string(const Report& report) {
  return fmt::format("{}{}{}", outcome_names[report.outcome], report.message.empty() ? "" : ": ",
                     report.message);
}

Request probe_request(Probe probe) {
  return {Action::probe, dense_case(Gemm(), std::string(probe_names[probe]), {})};
}

double usual_max_launch_seconds(const Device& device) {
  if (device.type == DeviceType::cpu) return 0;
  // Windows resets a GPU after 2 s, and the estimate of a launch may be well short.
  return os::resets_busy_gpus || runs_on_direct3d(device) ? 0.5 : 1;
}

std::int64_t testbed_allowance(const Device& device) {
  constexpr std::int64_t gibibyte = 1 << 30;
  const std::int64_t share = device.global_memory_bytes / 3;
  return device.shares_host() ? std::min(share, 2 * gibibyte) : share;
}

std::int64_t testbed_bytes(const Case& subject) {
  std::int64_t total = 0;
  for (const Role role : tensor_roles) {
    const Tensor shape = tensor(subject.problem, role);
    total += end_of(shape, subject.call[role]) * size_of(shape.type);
  }
  return total;
}

json::object to_json(const Request& request) {
  json::array placements;
  for (const auto& [offset, ld, stride] : request.subject.call.placements) {
    placements.emplace_back(json::object{{"offset", offset}, {"ld", ld}, {"stride", stride}});
  }
  return {{"action", action_names[request.action]},
          {"problem", to_string(request.subject.problem)},
          {"placements", placements},
          {"accumulates", request.subject.accumulates},
          {"family", request.subject.family},
          {"config", to_json(request.subject.config)},
          {"inputs", input_names[request.inputs]},
          {"calls", request.calls},
          {"expected_us", request.expected_us},
          {"best_us", request.best_us},
          {"max_launch_us", request.max_launch_us}};
}

Request request_from(const json::value& value) {
  const JsonFields fields(value);
  Call call;
  for (std::size_t i = 0; i < call.placements.size(); ++i) {
    const JsonFields place(fields.list("placements").at(i));
    call.placements.at(i) = {place.integer("offset"), place.integer("ld"), place.integer("stride")};
  }
  return {.action = fields.choice("action", action_names),
          .subject = {parse_problem(fields.text("problem")), call, fields.flag("accumulates"),
                      fields.text("family"), config_from(fields.value("config"))},
          .inputs = fields.choice("inputs", input_names),
          .calls = fields.integer("calls"),
          .expected_us = fields.number("expected_us"),
          .best_us = fields.number("best_us"),
          .max_launch_us = fields.number("max_launch_us")};
}

json::object to_json(const Report& report) {
  return {{"outcome", outcome_names[report.outcome]},
          {"message", printable(report.message)},
          {"time_us", report.timing.time_us},
          {"spread", report.timing.spread},
          {"reading", report.reading},
          {"max_error", std::min(report.max_error, 1e300)}};  // JSON has no infinity
}

Report report_from(const json::value& value) {
  const JsonFields fields(value);
  return {fields.choice("outcome", outcome_names),
          fields.text("message"),
          {fields.number("time_us"), fields.number("spread")},
          fields.number("max_error"),
          fields.number("reading")};
}

Timing summarize(std::vector<double> samples_us) {
  std::ranges::sort(samples_us);
  const std::size_t count = samples_us.size();
  const double median = samples_us.at((count - 1) / 2);
  return {median, (samples_us[count - 1 - count / 4] - samples_us[count / 4]) / median};
}

std::int64_t calls_per_sample(double time_us) {
  constexpr double sample_us = 1000;
  return std::llround(std::clamp(std::ceil(sample_us / time_us), 1.0, 200.0));
}

// Until the first flush, such a device stands idle.
int samples_long_on(const Device& device, int wanted) {
  return std::max(wanted, has_quirk(device, Quirk::holds_launches) ? 10 : 1);
}

}  // namespace clsweep
