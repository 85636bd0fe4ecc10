// A table as plain text, and how it is made to fit a terminal.
#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "reports/escaping.hpp"
#include "reports/table.hpp"
#include "reports/wrapping.hpp"

namespace clsweep {
namespace {

constexpr std::size_t column_gap = 2;
// Text that is wrapped any narrower is hard to read.
constexpr std::size_t narrowest_wrap = 20;

std::size_t line_width(const std::vector<std::size_t>& widths) {
  return std::reduce(widths.begin(), widths.end()) + column_gap * (widths.size() - 1);
}

std::size_t longest_word(const std::string& text) {
  return std::ranges::max(wrapped(text, 0), {}, &std::string::size).size();
}

}  // namespace

std::string Table::text() const {
  if (!width_ || empty() || line_width(full_widths()) <= *width_) return in_columns(full_widths());
  Table narrow = *this;
  for (Row& row : narrow.rows_) row.resize(to_the_right_.size());
  narrow.remove_empty_columns();
  const std::string caption = wrapped_lines(narrow.take_constant_column(), *width_);
  for (const std::string& heading : dispensable_) {
    if (line_width(narrow.widths_with_wrapped_headings()) <= *width_) break;
    const Row& headings = narrow.rows_.front();
    const auto column = std::ranges::find(headings, heading);
    if (column != headings.end()) narrow.remove_column(column - headings.begin());
  }
  const auto widths = narrow.widths_within(*width_);
  return caption + (widths ? narrow.in_columns(*widths) : narrow.in_paragraphs(*width_));
}

Table::Widths Table::full_widths() const {
  Widths widths(to_the_right_.size());
  for (const Row& row : rows_) {
    for (std::size_t i = 0; i < row.size(); ++i)
      widths.at(i) = std::max(widths.at(i), row[i].size());
  }
  return widths;
}

Table::Widths Table::widths_with_wrapped_headings() const {
  Widths widths(to_the_right_.size());
  for (const Row& row : rows_) {
    for (std::size_t i = 0; i < row.size(); ++i)
      widths[i] =
          std::max(widths[i], &row == &rows_.front() ? longest_word(row[i]) : row[i].size());
  }
  return widths;
}

std::optional<Table::Widths> Table::widths_within(std::size_t most_columns) const {
  if (line_width(full_widths()) <= most_columns) return full_widths();
  Widths widths = widths_with_wrapped_headings();
  Widths least(widths.size(), narrowest_wrap);
  for (const Row& row : rows_) {
    for (std::size_t i = 0; i < row.size(); ++i)
      least[i] = std::max(least[i], longest_word(row[i]));
  }
  while (line_width(widths) > most_columns) {
    std::size_t* widest = nullptr;
    for (std::size_t i = 0; i < widths.size(); ++i) {
      if (widths[i] > least[i] && (widest == nullptr || widths[i] > *widest)) widest = &widths[i];
    }
    if (widest == nullptr) return std::nullopt;
    --*widest;
  }
  return widths;
}

std::string Table::take_constant_column() {
  if (to_the_right_.size() < 3 || to_the_right_.front()) return "";
  const std::string value = rows_[1].front();
  const auto repeats = [&](const Row& row) { return row.front().empty() || row.front() == value; };
  if (!std::all_of(rows_.begin() + 1, rows_.end(), repeats)) return "";
  std::string caption = one_line(rows_.front().front() + ": " + value);
  remove_column(0);
  return caption;
}

void Table::remove_empty_columns() {
  for (std::ptrdiff_t column = std::ssize(to_the_right_) - 1; column > 0; --column) {
    const auto is_blank = [&](const Row& row) { return row[column].empty(); };
    if (std::all_of(rows_.begin() + 1, rows_.end(), is_blank)) remove_column(column);
  }
}

void Table::remove_column(std::ptrdiff_t column) {
  to_the_right_.erase(to_the_right_.begin() + column);
  for (Row& row : rows_) row.erase(row.begin() + column);
}

std::string Table::in_columns(const Widths& widths) const {
  std::string result;
  for (const Row& row : rows_) {
    std::vector<std::vector<std::string>> cells;
    std::size_t height = 1;
    for (std::size_t i = 0; i < row.size(); ++i)
      height = std::max(height, cells.emplace_back(wrapped(one_line(row[i]), widths[i])).size());
    for (std::size_t line = 0; line < height; ++line) {
      for (std::size_t i = 0; i < cells.size(); ++i) {
        cells[i].resize(height);
        result += to_the_right_[i] ? fmt::format("{:>{}}", cells[i][line], widths[i])
                                   : fmt::format("{:<{}}", cells[i][line], widths[i]);
        result.append(column_gap, ' ');
      }
      result.erase(result.find_last_not_of(' ') + 1);
      result += '\n';
    }
  }
  return result;
}

std::string Table::in_paragraphs(std::size_t most_columns) const {
  std::string result;
  for (auto row = rows_.begin() + 1; row != rows_.end(); ++row) {
    if (!result.empty()) result += '\n';
    for (std::size_t i = 0; i < row->size(); ++i) {
      if ((*row)[i].empty()) continue;
      const std::string& heading = rows_.front()[i];
      const std::string label = heading.empty() || heading.ends_with(':') ? "" : heading + ": ";
      result += wrapped_lines(one_line(label + (*row)[i]), most_columns);
    }
  }
  return result;
}

}  // namespace clsweep
