#pragma once

#include "cli/command.hpp"

namespace clsweep::cli {

Command serve_command();

inline std::vector<Command> service_commands() { return {serve_command()}; }

}  // namespace clsweep::cli
