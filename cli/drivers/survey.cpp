#include "compare/survey/survey.hpp"

#include "cli/drivers/commands.hpp"
#include "cli/drivers/destination.hpp"
#include "cli/options/devices.hpp"
#include "cli/options/families.hpp"
#include "cli/options/problems.hpp"
#include "cli/options/sweep.hpp"
#include "cli/output.hpp"
#include "os/clock.hpp"
#include "reports/survey.hpp"

namespace clsweep::cli {
namespace {

int run_survey(const Arguments& arguments) {
  constexpr double usual_seconds = 300;
  // The rest is for ending the last workers, and writing the file.
  constexpr double share_for_steps = 0.95;
  os::catch_interrupts();
  const std::string name = arguments.text("output").value_or("clsweep-survey.json");
  if (name == "-")
    throw InputError("--output: a survey needs a file, which it writes after each step");
  SurveyOrder order{
      .workload = without_repeats(with_ranges_sampled(given_problems(arguments))),
      .families = chosen_families(arguments),
      .sweeps = sweep_options(arguments),
      .end = now() + share_for_steps * arguments.seconds("budget").value_or(usual_seconds),
      .file = output_file(arguments, name),
      .on_start = [](const Survey::Step& step) {
        fmt::print(stderr, "Surveying {}: {}\n", step.device, step.step);
      }};
  // With no device at all, what doctor says of that is the survey.
  const Installation installation = discover(added_drivers(arguments));
  if (!installation.entries.empty())
    order.chosen = installation.select(arguments.text("device").value_or(""));
  check_problems(arguments, order.workload, Installation{order.chosen}.devices());

  const Survey survey = take_survey(installation, order);
  json::object data = to_json(survey);
  data["file"] = name;
  print(arguments, data,
        fitted(steps_table(survey)) + '\n' +
            fitted(fmt::format("{} Attach {} to your bug report. It holds no host or user name.\n",
                               verdict_on(survey), name)));
  return std::ranges::count(survey.steps, StepState::failed, &Survey::Step::state) > 0 ? 1 : 0;
}

}  // namespace

Command survey_command() {
  return {"survey",
          "[PROBLEM...]",
          "Test, tune and compare a GPU in five minutes, and write a file for a bug report.",
          "-o survey.json",
          {{"o,output", "FILE", "the file to write (default: clsweep-survey.json)"},
           {"budget", "TIME", "for the whole command (default: 5m)"},
           device_option,
           icd_option,
           only_option,
           evals_option,
           jobs_option},
          run_survey};
}

}  // namespace clsweep::cli
