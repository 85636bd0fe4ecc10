#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>
#include <string>
#include <string_view>

namespace clsweep {

// ASCII only, whatever locale the host application has set.
inline std::string lower_case(std::string text) {
  for (char& letter : text) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return text;
}

inline std::string upper_case(std::string text) {
  for (char& letter : text) {
    if (letter >= 'a' && letter <= 'z') letter = static_cast<char>(letter - 'a' + 'A');
  }
  return text;
}

// A driver's output may be any bytes, and must pass through JSON and terminals.
inline std::string printable(std::string text) {
  text.erase(text.find_last_not_of(" \n") + 1);
  for (char& letter : text) {
    if ((letter < ' ' || letter > '~') && letter != '\n') letter = '?';
  }
  return text;
}

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

// Nothing unless all of the text is one number.
template <typename Number>
std::optional<Number> to_number(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

// The names of an enumeration's values, in its order.
template <typename Enum, std::size_t size>
struct Names {
  std::array<std::string_view, size> all;

  constexpr std::string_view operator[](Enum value) const {
    return all.at(static_cast<std::size_t>(value));
  }

  [[nodiscard]] constexpr std::optional<Enum> find(std::string_view name) const {
    const auto found = std::ranges::find(all, name);
    if (found == all.end()) return std::nullopt;
    return static_cast<Enum>(found - all.begin());
  }
};

}  // namespace clsweep
