#pragma once

#include "cli/command.hpp"

namespace clsweep::cli {

Command devices_command();
Command doctor_command();
Command compare_command();
Command report_command();
Command reproduce_command();

inline std::vector<Command> driver_commands() {
  return {devices_command(), doctor_command(), compare_command(), report_command(),
          reproduce_command()};
}

}  // namespace clsweep::cli
