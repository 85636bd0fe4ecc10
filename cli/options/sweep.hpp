// How to sweep, for every subcommand that tunes.
#pragma once

#include "cli/command.hpp"
#include "tuner/sweep/sweep.hpp"

namespace clsweep::cli {

inline const Option strategy_option{"strategy", "NAME", "model (default), random or exhaustive"};
inline const Option seed_option{"seed", "N", "of the random choices (default: 1)"};
inline const Option memory_limit_option{
    "memory-limit", "SIZE", "for each worker, apart from its test data (default: 1G to 4G)"};
inline const Option max_launch_option{
    "max-launch", "TIME",
    "skip configs that would run longer (default: 1s; 0.5s on Windows; none on a CPU)"};
inline const Option evals_option{"evals", "N", "at most this many new trials for each problem"};

// Options that the subcommand does not take keep their defaults.
SweepOptions sweep_options(const Arguments& arguments);

}  // namespace clsweep::cli
