// Runs a search on a space that was measured exhaustively elsewhere.
#pragma once

#include <map>

#include "os/files.hpp"
#include "tuner/search/strategy.hpp"

namespace clsweep {

struct Recording {
  Space space;
  std::map<Point, std::optional<double>> times;  // nothing where the config failed
};

// Kernel Tuner's cache format or T4, gzipped or not. Values that are not integers are numbered.
Recording read_recording(const fs::path& path);

struct ReplaySettings {
  StrategyKind strategy = StrategyKind::model;
  std::int64_t evaluations = 200;
  std::int64_t runs = 20;
  std::uint64_t seed = 1;
};

// For each run, the optimum's time as a percentage of the best that it found. The search starts
// from the best configs of `warm`, if that is given.
std::vector<double> replay(const Recording& recording, const Recording* warm,
                           const ReplaySettings& settings);

}  // namespace clsweep
