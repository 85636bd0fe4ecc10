#pragma once

#include <fmt/core.h>

#include "cli/command.hpp"
#include "wire/json.hpp"

namespace clsweep::cli {

void warn(const std::string& message);
// Prints the one or the other, as --json says.
void print(const Arguments& arguments, const json::value& data, const std::string& text);

}  // namespace clsweep::cli
