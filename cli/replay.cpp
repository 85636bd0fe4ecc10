#include "tuner/search/replay.hpp"

#include <numeric>

#include "cli/options/sweep.hpp"
#include "cli/output.hpp"
#include "os/paths.hpp"

namespace clsweep::cli {
namespace {

int run_replay(const Arguments& arguments) {
  if (arguments.operands().size() != 1) throw InputError("name one recorded space; see --help");
  ReplaySettings settings;
  settings.strategy = arguments.choice("strategy", strategy_names);
  settings.evaluations = arguments.integer("evals", 1).value_or(settings.evaluations);
  settings.runs = arguments.integer("runs", 1, 100'000).value_or(settings.runs);
  settings.seed = arguments.integer("seed", 0).value_or(1);
  const Recording recording = read_recording(path_of(arguments.operands().front()));
  std::optional<Recording> warm;
  if (const auto path = arguments.text("warm")) warm = read_recording(path_of(*path));

  const auto percentages = replay(recording, warm ? &*warm : nullptr, settings);
  const double mean =
      std::reduce(percentages.begin(), percentages.end()) / static_cast<double>(settings.runs);
  const double worst = std::ranges::min(percentages);
  print(arguments,
        json::object{{"percent_of_optimum", mean},
                     {"worst_run", worst},
                     {"strategy", strategy_names[settings.strategy]},
                     {"evals", settings.evaluations},
                     {"runs", settings.runs},
                     {"configs", recording.times.size()}},
        fmt::format(
            "{:.1f}% of the optimum after {} of {} configs (mean of {} runs; the worst: {:.1f}%)\n",
            mean, settings.evaluations, recording.times.size(), settings.runs, worst));
  return 0;
}

}  // namespace

Command replay_command() {
  return {"replay",
          "FILE",
          "Run a search on a recorded space: a Kernel Tuner cache or T4, gzipped or not.",
          "space.json.gz --evals 50",
          {strategy_option,
           seed_option,
           {"evals", "N", "for each run (default: 200)"},
           {"runs", "N", "to take the mean of (default: 20)"},
           {"warm", "FILE", "start from the best configs of this recording"}},
          run_replay};
}

}  // namespace clsweep::cli
