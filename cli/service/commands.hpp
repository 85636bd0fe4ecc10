#pragma once

#include "cli/command.hpp"

namespace clsweep::cli {

Command serve_command();
Command push_command();
Command pull_command();
Command sync_command();

inline std::vector<Command> service_commands() {
  return {serve_command(), push_command(), pull_command(), sync_command()};
}

}  // namespace clsweep::cli
