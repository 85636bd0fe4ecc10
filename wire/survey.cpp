#include "wire/survey.hpp"

namespace clsweep {

json::object to_json(const Survey& survey) {
  json::object object{{"release", survey.release},
                      {"system", survey.system},
                      {"devices", to_json_array(survey.devices)}};
  const auto add = [&](std::string_view name, const auto& rows, const auto& fields_of) {
    json::array& list = object[name].emplace_array();
    for (const auto& row : rows) list.emplace_back(fields_of(row));
  };
  add("steps", survey.steps, [](const Survey::Step& row) {
    return json::object{{"step", row.step},
                        {"device", row.device},
                        {"state", step_state_names[row.state]},
                        {"message", row.message},
                        {"seconds", row.seconds}};
  });
  add("doctor", survey.doctor, [](const Survey::Diagnosis& row) {
    return json::object{{"severity", row.severity},
                        {"code", row.code},
                        {"subject", row.subject},
                        {"message", row.message}};
  });
  add("conformance", survey.conformance, [](const Survey::Conformance& row) {
    return json::object{{"device", row.device},
                        {"family", row.family},
                        {"passed", row.passed},
                        {"declined", row.declined}};
  });
  add("faults", survey.faults, [](const Survey::Fault& row) {
    return json::object{
        {"device", row.device}, {"family", row.family},          {"again", row.again},
        {"call", row.call},     {"config", to_json(row.config)}, {"message", row.message}};
  });
  add("speeds", survey.speeds, [](const Survey::Speed& row) {
    return json::object{{"device", row.device},
                        {"problem", row.problem},
                        {"family", row.family},
                        {"gflops", row.gflops},
                        {"speed_up", row.speed_up}};
  });
  return object;
}

Survey survey_from(const json::value& value) {
  const JsonFields fields(value);
  Survey survey{fields.text("release"), fields.text("system")};
  for (const json::value& device : fields.list("devices"))
    survey.devices.push_back(device_from(device));
  const auto rows_of = [&](std::string_view name) {
    return std::vector<JsonFields>(fields.list(name).begin(), fields.list(name).end());
  };
  for (const JsonFields& row : rows_of("steps")) {
    survey.steps.push_back({row.text("step"), row.text("device"),
                            row.choice("state", step_state_names), row.text("message"),
                            row.number("seconds")});
  }
  for (const JsonFields& row : rows_of("doctor")) {
    survey.doctor.push_back(
        {row.text("severity"), row.text("code"), row.text("subject"), row.text("message")});
  }
  for (const JsonFields& row : rows_of("conformance")) {
    survey.conformance.push_back(
        {row.text("device"), row.text("family"), row.integer("passed"), row.text("declined")});
  }
  for (const JsonFields& row : rows_of("faults")) {
    survey.faults.push_back({row.text("device"), row.text("family"), row.text("again"),
                             row.text("call"), config_from(row.value("config")),
                             row.text("message")});
  }
  for (const JsonFields& row : rows_of("speeds")) {
    survey.speeds.push_back({row.text("device"), row.text("problem"), row.text("family"),
                             row.number("gflops"), row.number("speed_up")});
  }
  return survey;
}

}  // namespace clsweep
