#pragma once

#include "cli/command.hpp"

namespace clsweep::cli {

Command devices_command();
Command doctor_command();
Command compare_command();
Command report_command();
Command reproduce_command();
Command survey_command();

}  // namespace clsweep::cli
