#include "workloads/import/cells.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <cmath>

namespace clsweep {
namespace {

// Spreadsheets group digits with these, and text pasted from a page brings them.
std::string with_plain_blanks(std::string text) {
  if (is_ascii(text)) return text;
  for (const char* blank : {"\xC2\xA0", "\xE2\x80\xAF"}) boost::replace_all(text, blank, " ");
  return text;
}

// Nothing unless the mark parts the digits into threes.
std::optional<std::string> ungrouped(std::string_view text, char mark) {
  const Pieces groups = split(text, mark);
  const bool in_threes = std::all_of(groups.begin() + 1, groups.end(),
                                     [](std::string_view group) { return group.size() == 3; });
  if (!in_threes || !std::ranges::all_of(groups, is_digits)) return std::nullopt;
  if (groups.size() > 1 && (groups[0].size() > 3 || groups[0][0] == '0')) return std::nullopt;
  return fmt::format("{}", fmt::join(groups, ""));
}

// As it reads where the decimal mark is this one.
std::optional<std::string> whole_with(std::string_view text, char decimal_mark) {
  const auto point = std::min(text.find(decimal_mark), text.size());
  if (text.find_first_not_of('0', point + 1) != std::string_view::npos) return std::nullopt;
  for (const char mark : {decimal_mark == '.' ? ',' : '.', ' ', '\''}) {
    if (auto digits = ungrouped(text.substr(0, point), mark)) return digits;
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::vector<std::string>> read_row(const Pieces& lines, std::size_t& next,
                                                 char separator) {
  std::vector<std::string> cells(1);
  bool quoted = false;
  do {
    if (next == lines.size()) return std::nullopt;
    if (quoted) cells.back() += ' ';
    const std::string_view line = lines[next++];
    for (std::size_t i = 0; i < line.size(); ++i) {
      if (quoted && line.substr(i, 2) == "\"\"") {
        cells.back() += line[i++];
      } else if (line[i] == '"' && (quoted || trimmed(cells.back()).empty())) {
        quoted = !quoted;
      } else if (line[i] == separator && !quoted) {
        cells.emplace_back();
      } else {
        cells.back() += line[i];
      }
    }
  } while (quoted);
  for (std::string& cell : cells) cell = std::string(trimmed(with_plain_blanks(std::move(cell))));
  return cells;
}

std::string plain_number(std::string_view key, std::string_view cell, char separator) {
  if (const auto number = to_number<double>(cell); number && contains(cell, "e")) {
    return std::abs(*number) < 1e15 ? fmt::format("{}", *number) : std::string(cell);
  }
  const auto with_point = whole_with(cell, '.');
  // Where commas part the cells, they are no decimal marks.
  const auto with_comma = separator == ',' ? std::nullopt : whole_with(cell, ',');
  if (with_point && with_comma && with_point != with_comma) {
    throw InputError(fmt::format("{}={} could be {} or {}; save it as digits alone", key, cell,
                                 *with_point, *with_comma));
  }
  return with_point.value_or(with_comma.value_or(std::string(cell)));
}

}  // namespace clsweep
