#include "reports/wrapping.hpp"

#include <algorithm>

namespace clsweep {

std::vector<std::string> wrapped(std::string_view text, std::size_t most_columns) {
  const std::string indent(text.substr(0, text.find_first_not_of(' ')));
  const std::size_t room = most_columns - std::min(most_columns, indent.size());
  text.remove_prefix(indent.size());
  std::vector<std::string> lines;
  do {
    // A word that is longer than a line gets one of its own.
    const std::size_t last_blank = text.rfind(' ', room);
    const std::size_t blank = last_blank < text.size() ? last_blank : text.find(' ');
    const std::size_t end = text.size() <= room ? text.size() : std::min(blank, text.size());
    lines.push_back(indent + std::string(text.substr(0, end)));
    text.remove_prefix(std::min(text.find_first_not_of(' ', end), text.size()));
  } while (!text.empty());
  return lines;
}

std::string wrapped_lines(std::string_view text, std::size_t most_columns) {
  std::string result;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    for (const std::string& part : wrapped(line, most_columns)) result += part + '\n';
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
  return result;
}

}  // namespace clsweep
