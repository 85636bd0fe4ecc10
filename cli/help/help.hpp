// All that the program says about its commands. It comes from their one table.
#pragma once

#include "cli/command.hpp"

namespace clsweep::cli {

inline constexpr std::string_view purpose =
    "clsweep finds the fastest correct OpenCL kernel for each problem on each device.";

// How to write a problem.
std::string notation_help();

// Such as "-o, --output FILE".
std::string synopsis(const Option& option);

// Of the commands whose names start with `prefix`.
std::string overview(const std::vector<Command>& commands, const std::string& prefix);
std::string help(const Command& command);
std::string man_page(const std::vector<Command>& commands);

// What the last word could become, one a line. The line "<files>" stands for the names of files.
std::string completions(const std::vector<Command>& commands, std::vector<std::string> words);

}  // namespace clsweep::cli
