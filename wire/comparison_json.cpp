#include <fmt/core.h>

#include "kernels/notation.hpp"
#include "wire/comparison.hpp"

namespace clsweep {
namespace {

json::value or_null(const std::optional<double>& number) {
  return number ? json::value(*number) : nullptr;
}

json::value ratio_json(const std::optional<Ratio>& ratio) {
  if (!ratio) return nullptr;
  return json::object{
      {"ratio", ratio->value}, {"noise", ratio->noise}, {"within_noise", ratio->within_noise()}};
}

json::object breakdown_json(const Breakdown& parts) {
  return {{"overall", ratio_json(parts.overall)},
          {"features", ratio_json(parts.features)},
          {"same_kernel", ratio_json(parts.same_kernel)},
          {"retuning", ratio_json(parts.retuning)}};
}

json::array runs_json(const Both<Run>& runs, const Problem& problem) {
  json::array both;
  for (const Run& run : runs) {
    json::object object{{"family", run.family},
                        {"config", to_json(run.config)},
                        {"match", match_names[run.match]},
                        {"outcome", outcome_names[run.outcome]},
                        {"message", run.message},
                        {"max_error", or_null(run.max_error)},
                        {"build_seconds", or_null(run.build_seconds)}};
    add_timing(object, run.timing);
    object["gflops"] = run.timing ? json::value(gflops(problem, run.timing->time_us)) : nullptr;
    both.emplace_back(std::move(object));
  }
  return both;
}

json::object side_json(const Side& side) {
  json::object probes;
  for (const auto& [name, reading] : side.probes) probes[name] = reading;
  json::array failures;
  for (const auto& [family, outcome, count, example] : side.failures) {
    failures.emplace_back(json::object{{"family", family},
                                       {"outcome", outcome_names[outcome]},
                                       {"count", count},
                                       {"example", example}});
  }
  return {{"device", to_json(side.device)}, {"probes", probes}, {"failures", failures}};
}

template <typename Read>
auto both_from(const JsonFields& fields, std::string_view name, Read read) {
  const json::array& list = fields.list(name);
  if (list.size() != 2) throw InputError(fmt::format("field '{}' must list two sides", name));
  return std::array{read(JsonFields(list[0])), read(JsonFields(list[1]))};
}

Run run_from(const JsonFields& fields) {
  const auto number = [&](std::string_view name) {
    return fields.has(name) ? std::optional(fields.number(name)) : std::nullopt;
  };
  return {fields.text("family"),
          config_from(fields.value("config")),
          fields.choice("match", match_names),
          fields.choice("outcome", outcome_names),
          fields.text("message"),
          fields.has("time_us") ? std::optional(timing_from(fields)) : std::nullopt,
          number("max_error"),
          number("build_seconds")};
}

Side side_from(const JsonFields& fields) {
  Side side{device_from(fields.value("device"))};
  const JsonFields probes(fields.value("probes"));
  for (const ProbeKind& kind : probe_kinds) {
    if (probes.has(kind.name) && probes.number(kind.name) > 0)
      side.probes.emplace(kind.name, probes.number(kind.name));
  }
  for (const json::value& value : fields.list("failures")) {
    const JsonFields group(value);
    side.failures.push_back({group.text("family"), group.choice("outcome", outcome_names),
                             group.integer("count"), group.text("example")});
  }
  return side;
}

}  // namespace

json::object to_json(const Comparison& comparison) {
  json::array problems;
  for (const ComparedProblem& row : comparison.problems) {
    json::object object{
        {"problem", to_string(row.problem)},
        {"count", row.count},
        {"name", row.name},
        {"own", runs_json(row.own, row.problem)},
        {"shared", row.shared ? json::value(runs_json(*row.shared, row.problem)) : nullptr},
        {"lacking", row.lacking},
        {"speed", breakdown_json(breakdown_of(comparison, row))}};
    if (comparison.method == Method::baseline) object["regressed"] = comparison.has_regressed(row);
    problems.emplace_back(std::move(object));
  }
  const Totals totals = totals_of(comparison);
  return {{"method", method_names[comparison.method]},
          {"pairing", pairing_names[comparison.pairing]},
          {"host", comparison.origin.host},
          {"at", comparison.origin.at},
          {"least_noise", comparison.least_noise},
          {"sides", json::array{side_json(comparison.sides[0]), side_json(comparison.sides[1])}},
          {"problems", problems},
          {"totals",
           json::object{{"problems", totals.problems},
                        {"weighted_us", json::array{totals.weighted_us[0], totals.weighted_us[1]}},
                        {"weighted", ratio_json(totals.weighted)},
                        {"means", breakdown_json(totals.means)}}}};
}

Comparison comparison_from(const json::value& value) {
  const JsonFields fields(value);
  Comparison comparison{fields.choice("method", method_names),
                        both_from(fields, "sides", side_from),
                        fields.choice("pairing", pairing_names),
                        {fields.text("host"), fields.integer("at")},
                        fields.number("least_noise")};
  for (const json::value& entry : fields.list("problems")) {
    const JsonFields row(entry);
    comparison.problems.push_back(
        {parse_problem(row.text("problem")), row.integer("count"), row.text("name"),
         both_from(row, "own", run_from),
         row.has("shared") ? std::optional(both_from(row, "shared", run_from)) : std::nullopt,
         row.text("lacking")});
    require_at_least("count", comparison.problems.back().count, 1);
  }
  return comparison;
}

}  // namespace clsweep
