#include "os/spelling.hpp"

#include <fmt/core.h>

#include <numeric>

#include "os/text.hpp"

namespace clsweep {
namespace {

// Letters added, dropped or changed, and neighbours swapped.
std::size_t slips_between(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<std::size_t> above = row;
  std::vector<std::size_t> two_above = row;
  for (std::size_t i = 1; i <= a.size(); ++i) {
    two_above.swap(above);
    above.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] =
          std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        row[j] = std::min(row[j], two_above[j - 2] + 1);
    }
  }
  return row.back();
}

std::string_view without_dashes(std::string_view word) {
  return word.substr(std::min(word.find_first_not_of('-'), word.size()));
}

}  // namespace

std::string did_you_mean(std::string_view typed, const std::vector<std::string_view>& names,
                         std::string_view otherwise) {
  constexpr std::size_t letters_a_slip = 3;
  const std::string word = lower_case(std::string(without_dashes(typed)));
  std::string_view closest;
  std::size_t fewest = std::string::npos;
  for (const std::string_view name : names) {
    const std::string bare = lower_case(std::string(without_dashes(name)));
    if (word.size() > 2 * bare.size()) continue;
    const std::size_t slips = slips_between(word, bare);
    const bool is_cut_short = word.size() >= letters_a_slip && bare.starts_with(word);
    const bool is_close = slips <= std::max(word.size(), bare.size()) / letters_a_slip;
    if (slips >= fewest || !(is_close || is_cut_short)) continue;
    closest = name;
    fewest = slips;
  }
  return closest.empty() ? std::string(otherwise) : fmt::format("; did you mean {}?", closest);
}

}  // namespace clsweep
