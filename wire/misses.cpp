#include "wire/misses.hpp"

#include <fmt/core.h>

namespace clsweep {

json::object to_json(const MissReport& report) {
  json::array misses;
  for (const Miss& miss : report.misses) {
    misses.emplace_back(json::object{{"problem", miss.problem}, {"calls", miss.calls}});
  }
  return {{"device", to_json(report.device)}, {"misses", std::move(misses)}};
}

MissReport miss_report_from(const json::value& value) {
  const JsonFields fields(value);
  if (!fields.value("device").is_object()) {
    throw InputError("field 'device' must be a description, as /v1/devices gives one");
  }
  MissReport report{device_from(fields.value("device"))};
  if (fields.list("misses").size() > max_misses_in_a_report) {
    throw InputError(fmt::format("field 'misses' may list at most {}", max_misses_in_a_report));
  }
  for (const auto& entry : fields.list("misses")) {
    const JsonFields miss(entry);
    report.misses.push_back({miss.text("problem"), miss.has("calls") ? miss.integer("calls") : 1});
    if (report.misses.back().calls < 1) throw InputError("field 'calls' must be at least 1");
  }
  return report;
}

}  // namespace clsweep
