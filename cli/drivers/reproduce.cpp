#include <fmt/core.h>

#include <sstream>

#include "checking/awkward_cases.hpp"
#include "cli/drivers/commands.hpp"
#include "cli/options/database.hpp"
#include "cli/options/devices.hpp"
#include "cli/options/families.hpp"
#include "cli/options/problems.hpp"
#include "cli/output.hpp"
#include "compare/diagnosis/reproducer.hpp"
#include "db/ranking.hpp"
#include "db/winner_index.hpp"
#include "os/paths.hpp"

namespace clsweep::cli {
namespace {

struct Suspect {
  Case subject;
  std::string complaint = "no failure is on record";
};

Config parse_config(std::string text) {
  std::ranges::replace(text, ',', ' ');
  Config config;
  std::istringstream words(text);
  for (std::string word; words >> word;) {
    const auto equals = word.find('=');
    const auto value =
        equals == std::string::npos ? std::nullopt : to_number<int>(word.substr(equals + 1));
    if (!value) throw InputError(fmt::format("--config: '{}' must be NAME=NUMBER", word));
    config[word.substr(0, equals)] = *value;
  }
  return config;
}

std::optional<Suspect> latest_failure(const Store& store, const Families& families,
                                      const Device& device, const std::optional<Problem>& problem,
                                      const std::optional<Config>& config) {
  std::optional<Trial> latest;
  const Filter filter{.target = device.target,
                      .problem = problem ? std::optional(to_string(*problem)) : std::nullopt,
                      .only_failed_trials = true};
  store.each_trial(filter, [&](const Trial& trial) {
    const Family* family = find_family(families, trial.subject.family);
    if (family != nullptr && family->hash() == trial.subject.family_hash &&
        known_problem(trial.subject.problem) &&
        config.value_or(trial.subject.config) == trial.subject.config &&
        (!latest || trial.origin.at >= latest->origin.at))
      latest = trial;
  });
  if (!latest) return std::nullopt;
  const auto& failed = latest->subject;
  Suspect suspect{dense_case(parse_problem(failed.problem), failed.family, failed.config),
                  to_string(Report{latest->outcome, latest->message})};
  // It may have been right on its own problem, and wrong on another call.
  auto others = awkward_cases(suspect.subject, *find_family(families, failed.family), device);
  others.push_back(with_offsets_and_gaps(suspect.subject));
  for (const Case& other : others) {
    if (latest->message.starts_with(failure_on(other, ""))) suspect.subject = other;
  }
  return suspect;
}

Suspect suspect_for(const Arguments& arguments, const Families& families, const Device& device) {
  const Workload workload = given_problems(arguments);
  if (workload.size() > 1 || (!workload.empty() && workload.front().least))
    throw InputError("name one problem, or none for the latest failure");
  const auto problem = workload.empty() ? std::nullopt : std::optional(workload.front().problem);
  const auto config = arguments.has("config")
                          ? std::optional(parse_config(*arguments.text("config")))
                          : std::nullopt;
  const Store store = Store::for_reading(database_path(arguments));
  if (auto failure = latest_failure(store, families, device, problem, config)) return *failure;
  if (!problem)
    throw InputError(fmt::format("no such failure is stored for {}; name a problem", device.id));
  require_fit(*problem, device);
  if (!config) {
    const Choice choice = rank_or_default(store, families, device, *problem).choices.front();
    return {dense_case(*problem, choice.family, choice.config)};
  }
  for (const auto& [family, offer] : offers_for(families, *problem, device)) {
    if (!offer.space.objection(*config)) return {dense_case(*problem, family->name(), *config)};
  }
  throw InputError(
      "--config is in no family's space for this problem; give every parameter, as clsweep best "
      "shows them");
}

int run_reproduce(const Arguments& arguments) {
  const fs::path folder = path_of(arguments.text("output").value_or("reproducer"));
  if (fs::exists(folder) && !(fs::is_directory(folder) && fs::is_empty(folder)))
    throw InputError(
        fmt::format("'{}' is in the way; name another folder with -o", folder.string()));
  const Families families = chosen_families(arguments);
  const auto devices = chosen_devices(arguments, {});
  if (devices.size() > 1) throw InputError("name one device");
  const Device& device = devices.front().device;
  const auto [subject, complaint] = suspect_for(arguments, families, device);
  const auto files =
      reproducer_files(subject, *find_family(families, subject.family), device, complaint);
  fs::create_directories(folder);
  for (const auto& file : files)
    replace_file(folder / file.first, [&](std::ostream& out) { out << file.second; });
  print(arguments,
        json::object{{"folder", folder.string()},
                     {"device", device.id},
                     {"case", to_string(subject)},
                     {"family", subject.family},
                     {"config", to_json(subject.config)},
                     {"message", complaint}},
        fmt::format("Wrote {}:\n\n{}", folder.string(), files.at("README.txt")));
  return 0;
}

}  // namespace

Command reproduce_command() {
  return {"reproduce",
          "[PROBLEM]",
          "Write a stand-alone C program for a config that crashes or miscompiles: by default, the "
          "latest.",
          "--device clvk -o bug",
          problem_options({only_option,
                           {"config", "TEXT", "this config, such as 'GROUP_SIZE=64'"},
                           {"o,output", "FOLDER", "where to write it (default: reproducer)"}}),
          run_reproduce};
}

}  // namespace clsweep::cli
