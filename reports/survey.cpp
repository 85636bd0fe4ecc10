#include "reports/survey.hpp"

#include <fmt/format.h>

#include "reports/listings.hpp"
#include "reports/wording.hpp"

namespace clsweep {
namespace {

Table machine_table(const Survey& survey) {
  Table table({"device", "name", "driver", "layered on", "target"});
  for (const Device& device : survey.devices) {
    table.add({device.id, device.board.empty() ? device.name : device.name + ", " + device.board,
               driver_text(device), device.layered ? device.layered_on : "-", device.target});
  }
  return table;
}

Table doctor_table(const Survey& survey) {
  Table table({"severity", "code", "subject", "message"});
  for (const auto& [severity, code, subject, message] : survey.doctor)
    table.add({severity, code, subject, message});
  return table;
}

Table conformance_table(const Survey& survey) {
  Table table({"device", "family", ">passed", ">failed", "declined"});
  for (const Survey::Conformance& row : survey.conformance) {
    const auto failed = std::ranges::count_if(survey.faults, [&](const Survey::Fault& fault) {
      return fault.device == row.device && fault.family == row.family;
    });
    table.add(
        {row.device, row.family, std::to_string(row.passed), std::to_string(failed), row.declined});
  }
  return table;
}

Table faults_table(const Survey& survey) {
  Table table({"device", "options of clsweep conform", "call", "config", "what happened"});
  for (const Survey::Fault& fault : survey.faults)
    table.add({fault.device, fault.again, fault.call, to_string(fault.config), fault.message});
  return table;
}

Table winners_of_sweeps(const Survey& survey) {
  Table table({"device", "problem", "family", ">GFLOP/s", ">times the default"});
  for (const auto& [device, problem, family, rate, speed_up] : survey.speeds)
    table.add({device, problem, family, figure(rate), speed_up > 0 ? figure(speed_up) : "-"});
  return table;
}

}  // namespace

std::string verdict_on(const Survey& survey) {
  std::vector<std::string> failed;
  for (const Survey::Step& step : survey.steps) {
    const std::string name = step.device.empty() ? step.step : step.step + " on " + step.device;
    if (step.state == StepState::running)
      return fmt::format("The survey never finished: it got as far as {}.", name);
    if (step.state == StepState::failed) failed.push_back(name);
  }
  return failed.empty() ? "No step of the survey failed."
                        : fmt::format("These steps failed: {}.", fmt::join(failed, ", "));
}

Table steps_table(const Survey& survey) {
  Table table({"step", "device", "state", ">seconds", "note"});
  for (const auto& [step, device, state, message, seconds] : survey.steps)
    table.add({step, device, std::string(step_state_names[state]), fmt::format("{:.0f}", seconds),
               message});
  return table;
}

Document survey_document(const Survey& survey, const std::optional<Document>& results) {
  Document document{.title = "clsweep: survey",
                    .records = results ? results->records : steps_table(survey),
                    .data = results ? results->data : json::object()};
  document.data.as_object()[survey_field] = to_json(survey);
  auto& blocks = document.blocks;
  blocks.emplace_back(Paragraph{verdict_on(survey), true});
  blocks.emplace_back(
      Paragraph{fmt::format("It was taken by clsweep {} on {}.", survey.release, survey.system)});
  for (const auto& [heading, table] : {std::pair{"Devices", machine_table(survey)},
                                       {"Steps", steps_table(survey)},
                                       {"Doctor", doctor_table(survey)},
                                       {"Conformance", conformance_table(survey)},
                                       {"Cases that failed", faults_table(survey)},
                                       {"Winners", winners_of_sweeps(survey)}}) {
    if (table.empty()) continue;
    blocks.emplace_back(Heading{heading});
    blocks.emplace_back(table);
  }
  if (results) blocks.insert(blocks.end(), results->blocks.begin(), results->blocks.end());
  return document;
}

}  // namespace clsweep
