#include "cli/help/help.hpp"

#include <fmt/format.h>

#include <utility>

#include "cli/output.hpp"
#include "kernels/notation.hpp"
#include "os/system.hpp"

namespace clsweep::cli {
namespace {

// Such as "m=M", "stride=N[xN]" or "layout=row|col".
std::string placeholder_of(const Key& key) {
  if (key.required) return fmt::format("{}={}", key.name, upper_case(std::string(key.name)));
  if (!key.words.empty()) return fmt::format("{}={}", key.name, fmt::join(offered_words(key), "|"));
  constexpr std::array<std::string_view, 3> more_numbers{"", "[xN]", "[xN[xNxN]]"};
  return fmt::format("{}=N{}", key.name, more_numbers.at(key.count() / 2));
}

}  // namespace

std::string notation_help() {
  const std::size_t width =
      std::clamp<std::size_t>(os::terminal_columns(stdout).value_or(92), 20, 92) - 2;
  std::string text;
  for (const Problem& example : all_operations) {
    std::string line =
        fmt::format("{} '{}", text.empty() ? "A problem is" : "Or it is", operation_of(example));
    std::vector<std::string> optional;
    for (const Key& key : keys_of(example))
      (key.required ? line += ' ' : optional.emplace_back()) += placeholder_of(key);
    optional.insert(optional.end(), {"count=N", "name=WORD"});
    line += "', and may add:";
    for (const std::string& item : optional) {
      if (line.size() + item.size() > width) text += std::exchange(line, "") + '\n';
      line += (line.empty() ? "" : " ") + item + (&item == &optional.back() ? '.' : ',');
    }
    text += line + '\n';
    std::vector<std::string_view> ranged;
    for (const Key& key : keys_of(example)) {
      if (key.takes_range) ranged.push_back(key.name);
    }
    text += fmt::format("A range such as 1..512 may stand for {}.\n", fmt::join(ranged, ", "));
  }
  return text;
}

std::string synopsis(const Option& option) {
  return fmt::format("{}{}{}", fmt::join(spellings(option), ", "), option.value.empty() ? "" : " ",
                     option.value);
}

std::string overview(const std::vector<Command>& commands, const std::string& prefix) {
  std::size_t longest = 0;
  for (const Command& command : commands) longest = std::max(longest, command.name.size());
  std::string text = fitted(fmt::format("{}\n\nUsage: clsweep COMMAND [OPTIONS]\n", purpose));
  for (auto command = commands.begin(); command != commands.end();) {
    const std::string& group = command->group;
    Table table({"", ""});
    for (; command != commands.end() && command->group == group; ++command) {
      if (command->name.starts_with(prefix))
        table.add({fmt::format("  {:<{}}", command->name, longest), command->summary});
    }
    // The line of the empty headings ends that of the group.
    if (!table.empty()) text += fmt::format("\n{}:{}", group, fitted(table));
  }
  return text + "\nStart with: clsweep tune\nMore: clsweep help COMMAND\n";
}

std::string help(const Command& command) {
  Table table({"Options:", ""});
  for (const Option& option : command.options) table.add({"  " + synopsis(option), option.help});
  return fmt::format("Usage: clsweep {} [OPTIONS] {}\n\n{}\n{}{}\nExample: clsweep {} {}\n",
                     command.name, command.operands, fitted(command.summary + '\n'), fitted(table),
                     contains(command.operands, "PROBLEM") ? fitted('\n' + notation_help()) : "",
                     command.name, command.example);
}

}  // namespace clsweep::cli
