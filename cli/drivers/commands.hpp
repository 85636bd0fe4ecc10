#pragma once

#include "cli/command.hpp"

namespace clsweep::cli {

Command devices_command();

inline std::vector<Command> driver_commands() { return {devices_command()}; }

}  // namespace clsweep::cli
