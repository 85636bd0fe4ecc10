#include "worker/protocol.hpp"

#include "kernels/notation.hpp"

namespace clsweep {
namespace {

constexpr Names<Action, 7> action_names{
    {"build", "attempt", "check", "time", "precompile", "build_afresh", "probe"}};
constexpr Names<Inputs, 3> input_names{{"real", "integer", "non_finite"}};

}  // namespace

json::object to_json(const Request& request) {
  return {{"action", action_names[request.action]},
          {"problem", to_string(request.subject.problem)},
          {"call", to_json(request.subject.call)},
          {"accumulates", request.subject.accumulates},
          {"family", request.subject.family},
          {"config", to_json(request.subject.config)},
          {"inputs", input_names[request.inputs]},
          {"calls", request.calls},
          {"expected_us", request.expected_us},
          {"best_us", request.best_us},
          {"max_launch_us", request.max_launch_us},
          {"room", request.room ? json::value(to_string(*request.room)) : nullptr}};
}

Request request_from(const json::value& value) {
  const JsonFields fields(value);
  return {.action = fields.choice("action", action_names),
          .subject = {parse_problem(fields.text("problem")), call_from(fields.value("call")),
                      fields.flag("accumulates"), fields.text("family"),
                      config_from(fields.value("config"))},
          .inputs = fields.choice("inputs", input_names),
          .calls = fields.integer("calls"),
          .expected_us = fields.number("expected_us"),
          .best_us = fields.number("best_us"),
          .max_launch_us = fields.number("max_launch_us"),
          .room = fields.has("room") ? std::optional(parse_problem(fields.text("room")))
                                     : std::nullopt};
}

json::object to_json(const Report& report) {
  return {{"outcome", outcome_names[report.outcome]},
          {"message", printable(report.message)},
          {"time_us", report.timing.time_us},
          {"spread", report.timing.spread},
          {"reading", report.reading},
          {"private_bytes", report.pressure.private_bytes},
          {"work_items_lost", report.pressure.work_items_lost},
          {"max_error", std::min(report.max_error, 1e300)}};  // JSON has no infinity
}

Report report_from(const json::value& value) {
  const JsonFields fields(value);
  return {fields.choice("outcome", outcome_names),
          fields.text("message"),
          {fields.number("time_us"), fields.number("spread")},
          fields.number("max_error"),
          fields.number("reading"),
          {fields.integer("private_bytes"), fields.integer("work_items_lost")}};
}

}  // namespace clsweep
