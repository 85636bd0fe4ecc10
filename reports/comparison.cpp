#include "reports/comparison.hpp"

#include <fmt/core.h>

#include "kernels/notation.hpp"
#include "reports/listings.hpp"
#include "reports/page/charts.hpp"
#include "reports/wording.hpp"

namespace clsweep {
namespace {

std::string speed_text(const Problem& problem, const Run& run) {
  return run.timing ? figure(gflops(problem, run.timing->time_us))
                    : std::string(outcome_names[run.outcome]);
}

std::string shortened(const std::string& text) {
  constexpr std::size_t most = 240;
  return text.size() <= most ? printable(text) : printable(text.substr(0, most)) + "...";
}

Table sides_table(const Comparison& comparison) {
  Table table({"side", "device", "driver", "layered on", "target"});
  for (std::size_t i = 0; const Side& side : comparison.sides) {
    const Device& device = side.device;
    table.add({names_of(comparison)[i++], device.name, driver_text(device),
               device.layered ? device.layered_on : "-", device.target});
  }
  return table;
}

Table speed_table(const Comparison& comparison) {
  const auto [first, second] = names_of(comparison);
  Table table({"problem", ">count", ">" + first + " GFLOP/s", ">" + second + " GFLOP/s", ">ratio",
               ">features", ">same kernel", ">retuning"});
  for (const ComparedProblem& row : comparison.problems) {
    const Breakdown parts = breakdown_of(comparison, row);
    table.add({to_string(row.problem), std::to_string(row.count),
               speed_text(row.problem, row.own[0]), speed_text(row.problem, row.own[1]),
               ratio_text(parts.overall), ratio_text(parts.features), ratio_text(parts.same_kernel),
               ratio_text(parts.retuning)});
  }
  return table;
}

Table baseline_table(const Comparison& comparison) {
  Table table({"problem", "family", ">GFLOP/s before", ">GFLOP/s now", ">ratio", "verdict"});
  for (const ComparedProblem& row : comparison.problems) {
    const Run& again = row.own[1];
    table.add({to_string(row.problem), again.family, speed_text(row.problem, row.own[0]),
               speed_text(row.problem, again), ratio_text(comparison.ratio(row.own[0], again)),
               again.outcome == Outcome::ok && comparison.has_regressed(row)
                   ? "slower"
                   : std::string(outcome_names[again.outcome])});
  }
  return table;
}

Table winners_table(const Comparison& comparison) {
  const auto names = names_of(comparison);
  std::vector<std::string> headings{"problem"};
  for (const std::string& name : names)
    headings.insert(headings.end(), {name + " family", ">spread %", ">max error", ">build s"});
  Table table(headings);
  for (const ComparedProblem& row : comparison.problems) {
    std::vector<std::string> cells{to_string(row.problem)};
    for (const Run& run : row.own) {
      const bool untuned = run.match != Match::exact && !run.family.empty();
      cells.insert(
          cells.end(),
          {run.family + (untuned ? fmt::format(" (untuned: {})", match_names[run.match]) : ""),
           run.timing ? fmt::format("{:.1f}", 100 * run.timing->spread) : "-",
           run.max_error ? fmt::format("{:.1e}", *run.max_error) : "-",
           run.build_seconds ? fmt::format("{:.2f}", *run.build_seconds) : "-"});
    }
    table.add(cells);
  }
  return table;
}

Table probes_table(const Comparison& comparison) {
  const auto [first, second] = names_of(comparison);
  Table table({"probe", ">" + first, ">" + second, ">speed ratio"});
  for (const auto& [name, title, lower_is_better] : probe_kinds) {
    Both<double> readings{};
    for (const int side : {0, 1}) {
      const auto& probes = comparison.sides[side].probes;
      if (const auto found = probes.find(std::string(name)); found != probes.end())
        readings[side] = found->second;
    }
    if (readings == Both<double>{}) continue;
    const auto text = [](double value) { return value > 0 ? figure(value) : "-"; };
    const double ratio = readings[0] * readings[1] == 0 ? 0
                                                        : readings[lower_is_better ? 0 : 1] /
                                                              readings[lower_is_better ? 1 : 0];
    table.add({std::string(title), text(readings[0]), text(readings[1]), text(ratio)});
  }
  return table;
}

Table lacking_table(const Comparison& comparison) {
  const auto [first, second] = names_of(comparison);
  std::map<std::string, int> reasons;
  for (const ComparedProblem& row : comparison.problems) {
    if (!row.lacking.empty()) ++reasons[row.own[0].family + ": " + shortened(row.lacking)];
  }
  Table table({">problems", fmt::format("why {} cannot run the winner of {}", second, first)});
  for (const auto& [reason, count] : reasons) table.add({std::to_string(count), reason});
  return table;
}

Table failures_table(const Comparison& comparison) {
  Table table({"side", "what", "outcome", ">count", "reason"});
  for (const int side : {0, 1}) {
    const std::string name = names_of(comparison)[side];
    for (const ComparedProblem& row : comparison.problems) {
      const Run& run = row.own[side];
      if (!run.timing)
        table.add({name, to_string(row.problem), std::string(outcome_names[run.outcome]), "1",
                   shortened(run.message)});
    }
    for (const auto& [family, outcome, count, example] : comparison.sides[side].failures)
      table.add({name, "trials of " + family, std::string(outcome_names[outcome]),
                 std::to_string(count), shortened(example)});
  }
  return table;
}

void add_details(Document& document, const Comparison& comparison) {
  auto& blocks = document.blocks;
  const auto [first, second] = names_of(comparison);
  blocks.emplace_back(Heading{fmt::format("{} against {}", second, first)});
  if (const std::string why = explanation_of(comparison); !why.empty())
    blocks.emplace_back(Paragraph{why});
  blocks.emplace_back(sides_table(comparison));
  blocks.emplace_back(Paragraph{method_of(comparison)});
  const bool baseline = comparison.method == Method::baseline;
  for (const Table& table :
       {baseline ? baseline_table(comparison) : speed_table(comparison), probes_table(comparison),
        lacking_table(comparison), winners_table(comparison), failures_table(comparison)}) {
    if (!table.empty()) blocks.emplace_back(table);
  }
}

Table records_of(const std::vector<Comparison>& comparisons) {
  std::vector<std::string> headings{"problem", "name", "count"};
  for (const char* side : {"first", "second"}) {
    for (const char* field : {"target", "family", "config", "match", "outcome", "time_us", "spread",
                              "max_error", "build_seconds", "shared_time_us", "message"})
      headings.push_back(fmt::format("{}_{}", side, field));
  }
  headings.insert(headings.end(), {"ratio", "features", "same_kernel", "retuning", "within_noise"});
  Table table(headings);
  const auto number = [](const auto& holder, auto member) {
    return holder ? fmt::format("{:.6g}", std::invoke(member, *holder)) : "";
  };
  for (const Comparison& comparison : comparisons) {
    for (const ComparedProblem& row : comparison.problems) {
      std::vector<std::string> cells{to_string(row.problem), row.name, std::to_string(row.count)};
      for (const int side : {0, 1}) {
        const Run& run = row.own[side];
        cells.insert(
            cells.end(),
            {comparison.sides[side].device.target, run.family, to_string(run.config),
             std::string(match_names[run.match]), std::string(outcome_names[run.outcome]),
             number(run.timing, &Timing::time_us), number(run.timing, &Timing::spread),
             number(run.max_error, std::identity()), number(run.build_seconds, std::identity()),
             number(row.shared ? (*row.shared)[side].timing : std::nullopt, &Timing::time_us),
             run.message});
      }
      const Breakdown parts = breakdown_of(comparison, row);
      for (const auto& part : {parts.overall, parts.features, parts.same_kernel, parts.retuning})
        cells.push_back(number(part, &Ratio::value));
      cells.emplace_back(!parts.overall ? "" : parts.overall->within_noise() ? "1" : "0");
      table.add(cells);
    }
  }
  return table;
}

}  // namespace

Document comparison_document(const std::vector<Comparison>& comparisons) {
  Document document{.title = "clsweep: " + model_of(comparisons.front().sides[0].device),
                    .records = records_of(comparisons)};
  json::array all;
  for (const Comparison& comparison : comparisons) {
    document.blocks.emplace_back(Paragraph{verdict_on(comparison), true});
    all.emplace_back(to_json(comparison)).get_object()["verdict"] = verdict_on(comparison);
  }
  document.data = json::object{{"comparisons", std::move(all)}};
  document.blocks.emplace_back(ratio_chart(comparisons));
  document.blocks.emplace_back(roofline_chart(comparisons));
  for (const Comparison& comparison : comparisons) add_details(document, comparison);
  return document;
}

}  // namespace clsweep
