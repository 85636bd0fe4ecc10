#pragma once

#include <fmt/core.h>

#include "cli/command.hpp"
#include "reports/table.hpp"
#include "wire/json.hpp"

namespace clsweep::cli {

void warn(const std::string& message);
// Of each of these options that is given: that it changes nothing, and why.
void warn_of_idle(const Arguments& arguments, const std::vector<std::string>& options,
                  std::string_view reason);
// Prints the one or the other, as --json says.
void print(const Arguments& arguments, const json::value& data, const std::string& text);

bool prints_to_terminal();
// Made to fit the terminal, if standard output is one.
std::string fitted(Table table);
std::string fitted(const std::string& prose);

}  // namespace clsweep::cli
