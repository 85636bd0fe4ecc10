// The operands and options that name problems.
#pragma once

#include "cli/command.hpp"
#include "workloads/workloads.hpp"

namespace clsweep::cli {

inline const Option workload_option{"workload", "FILE|NAME",
                                    "problems from a file, a model or a built-in set; may repeat"};
inline const Option batch_option{"batch", "N",
                                 "the batch of a network, or the n of each convolution"};
inline const Option dimension_option{
    "dim", "NAME=VALUE", "a model's dimension, such as sequence_length=1..512; may repeat"};
inline const Option training_option{"training", "", "add the backward passes"};

// Those of a command that takes problems, and then its own.
std::vector<Option> problem_options(const std::vector<Option>& own = {});

// As --batch, --dim and --training say.
Workload load_workloads(const Arguments& arguments, const std::vector<std::string>& sources,
                        Workload first = {});
// The operands, then the workloads.
Workload given_problems(const Arguments& arguments);
Workload required_problems(const Arguments& arguments);

}  // namespace clsweep::cli
