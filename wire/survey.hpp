// What `clsweep survey` found, apart from the records that any export holds.
#pragma once

#include "wire/json.hpp"

namespace clsweep {

enum class StepState : std::uint8_t {
  running,  // and never finished: the machine froze, or clsweep was killed
  done,
  failed,
  skipped,
};
inline constexpr Names<StepState, 4> step_state_names{{"running", "done", "failed", "skipped"}};

// A `device` is an id among `devices`.
struct Survey {
  struct Step {
    std::string step;
    std::string device;
    StepState state = StepState::running;
    std::string message;
    double seconds = 0;
  };
  struct Diagnosis {
    std::string severity;
    std::string code;
    std::string subject;
    std::string message;
  };
  struct Conformance {
    std::string device;
    std::string family;
    std::int64_t passed = 0;
    std::string declined;
  };
  // A case of conformance that went wrong.
  struct Fault {
    std::string device;
    std::string family;
    std::string again;  // the options of `clsweep conform` that repeat it
    std::string call;
    Config config;
    std::string message;
  };
  struct Speed {
    std::string device;
    std::string problem;
    std::string family;
    double gflops = 0;
    double speed_up = 0;  // over the default; 0 if the two did not race
  };

  std::string release;
  std::string system;
  std::vector<Device> devices;  // all that the machine has
  std::vector<Step> steps;
  std::vector<Diagnosis> doctor;
  std::vector<Conformance> conformance;
  std::vector<Fault> faults;
  std::vector<Speed> speeds;
};

// The field of an export that holds it.
inline constexpr std::string_view survey_field = "survey";

json::object to_json(const Survey& survey);
// Throws an InputError that names the field at fault.
Survey survey_from(const json::value& value);

}  // namespace clsweep
