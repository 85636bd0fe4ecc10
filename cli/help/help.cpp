#include "cli/help/help.hpp"

#include <fmt/format.h>

#include "reports/table.hpp"

namespace clsweep::cli {

std::vector<std::string> spellings(const Option& option) {
  if (!contains(option.name, ",")) return {"--" + option.name};
  return {"-" + option.name.substr(0, 1), "--" + option.name.substr(2)};
}

std::string synopsis(const Option& option) {
  return fmt::format("{}{}{}", fmt::join(spellings(option), ", "), option.value.empty() ? "" : " ",
                     option.value);
}

std::string overview(const std::vector<Command>& commands, const std::string& group) {
  Table table({"Commands:", ""});
  for (const Command& command : commands) {
    if (command.name.starts_with(group)) table.add({"  " + command.name, command.summary});
  }
  return fmt::format(
      "{}\n\nUsage: clsweep COMMAND [OPTIONS]\n\n{}\nStart with: clsweep tune\n"
      "More: clsweep COMMAND --help\n",
      purpose, table.text());
}

std::string help(const Command& command) {
  Table table({"Options:", ""});
  for (const Option& option : command.options) table.add({"  " + synopsis(option), option.help});
  return fmt::format(
      "Usage: clsweep {} [OPTIONS] {}\n\n{}\n\n{}{}\nExample: clsweep {} {}\n", command.name,
      command.operands, command.summary, table.text(),
      contains(command.operands, "PROBLEM") ? fmt::format("\n{}", notation_help) : "", command.name,
      command.example);
}

}  // namespace clsweep::cli
