#pragma once

#include "cli/command.hpp"

namespace clsweep::cli {

Command serve_command();
Command push_command();
Command pull_command();
Command sync_command();

}  // namespace clsweep::cli
