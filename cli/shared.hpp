// Options that several subcommands take, and what they stand for.
#pragma once

#include <fmt/core.h>

#include "cli/command.hpp"
#include "db/store.hpp"
#include "kernels/family.hpp"
#include "tuner/worker/installation.hpp"
#include "tuner/workloads/workloads.hpp"
#include "wire/json.hpp"

namespace clsweep::cli {

inline const Option workload_option{"workload", "FILE|NAME",
                                    "problems from a file, or a built-in set; may repeat"};
inline const Option batch_option{"batch", "N",
                                 "the batch of a network, or the n of each convolution"};
inline const Option training_option{"training", "", "add the backward passes"};
inline const Option forbid_option{"forbid", "FAMILY",
                                  "never use this family, such as winograd; may repeat"};
inline const Option device_option{
    "device", "DEVICE", "an id, an index, part of a name, or all (default: the first GPU)"};
inline const Option icd_option{"icd", "PATH",
                               "add a driver: PATH[,label=TEXT][,VARIABLE=VALUE]...; may repeat"};
inline const Option database_option{"db", "FILE",
                                    "the database (default: CLSWEEP_DB, or your data folder)"};
inline const Option family_option{"family", "FILE", "add a kernel family of your own; may repeat"};
inline const Option only_option{"only", "FAMILY", "only this kernel family; may repeat"};
inline const Option jobs_option{"jobs", "N",
                                "workers that build side by side (default: by the cores)"};
inline const Option strategy_option{"strategy", "NAME", "model (default), random or exhaustive"};
inline const Option seed_option{"seed", "N", "of the random choices (default: 1)"};

// Those of a command that takes problems, and then its own.
std::vector<Option> problem_options(const std::vector<Option>& own = {});

// As --batch and --training say.
Workload load_workloads(const Arguments& arguments, const std::vector<std::string>& sources,
                        Workload first = {});
// The operands, then the workloads.
Workload given_problems(const Arguments& arguments);
Workload required_problems(const Arguments& arguments);
fs::path database_path(const Arguments& arguments);
// Those that --family names. Each file is read once.
const Families& own_families(const Arguments& arguments);
// All but the forbidden ones; and of those, the ones that --only names.
Families allowed_families(const Arguments& arguments);
Families chosen_families(const Arguments& arguments);
std::optional<int> jobs(const Arguments& arguments);

// Those that --icd names.
std::vector<Driver> added_drivers(const Arguments& arguments);
// Warns of drivers that do not work.
Installation discover_and_warn(const Arguments& arguments);
// Throws unless every problem fits every chosen device.
std::vector<LocalDevice> chosen_devices(const Arguments& arguments, const Workload& workload);

void warn(const std::string& message);
// Prints the one or the other, as --json says.
void print(const Arguments& arguments, const json::value& data, const std::string& text);

}  // namespace clsweep::cli
