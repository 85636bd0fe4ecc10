#include "worker/protocol.hpp"

#include "kernels/notation.hpp"

namespace clsweep {
namespace {

constexpr Names<Action, 7> action_names{
    {"build", "attempt", "check", "time", "precompile", "build_afresh", "probe"}};
constexpr Names<Inputs, 3> input_names{{"real", "integer", "non_finite"}};

}  // namespace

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

}  // namespace clsweep
