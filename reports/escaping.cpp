#include "reports/escaping.hpp"

#include <fmt/core.h>

#include "os/text.hpp"

namespace clsweep {

std::string one_line(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char letter) { return letter < ' ' || letter == 0x7f; }, ' ');
  return text;
}

std::string markdown_text(const std::string& text) {
  std::string result;
  for (const char letter : one_line(text)) {
    if (contains("\\`*_[]<>|&~#$", {&letter, 1})) result += '\\';
    result += letter;
  }
  return result;
}

std::string html_text(const std::string& text) {
  std::string result;
  for (const char letter : one_line(text))
    result += contains("&<>\"'", {&letter, 1}) ? fmt::format("&#{};", int{letter})
                                               : std::string(1, letter);
  return result;
}

std::string csv_field(const std::string& text) {
  const std::string line = one_line(text);
  const auto first = line.find_first_not_of(' ');
  const bool formula = first != std::string::npos && contains("=+-@", line.substr(first, 1)) &&
                       !to_number<double>(line);
  std::string result = formula ? "'" : "";
  for (const char letter : line) result.append(letter == '"' ? 2 : 1, letter);
  return result.find_first_of(",;\"") == std::string::npos ? result : '"' + result + '"';
}

std::string c_string(std::string_view bytes) {
  std::string text = "\"";
  for (const char letter : bytes) {
    if (letter == '\n') {
      text += "\\n";
    } else if (letter == '"' || letter == '\\' || (letter == '?' && text.back() == '?')) {
      text += {'\\', letter};
    } else if (letter < ' ' || letter > '~') {
      text += fmt::format("\\{:03o}", static_cast<unsigned char>(letter));
    } else {
      text += letter;
    }
  }
  return text + '"';
}

}  // namespace clsweep
