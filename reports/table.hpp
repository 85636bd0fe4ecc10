#pragma once

#include <optional>
#include <string>
#include <vector>

namespace clsweep {

// Rows of text under a header.
class Table {
 public:
  // A heading that starts with ">" is that of a column of numbers, aligned to the right.
  explicit Table(const std::vector<std::string>& headings);

  void add(std::vector<std::string> row) { rows_.push_back(std::move(row)); }
  [[nodiscard]] bool empty() const { return rows_.size() == 1; }
  [[nodiscard]] Table without_rows() const;

  // Where text() would be wider, a first column with one value becomes a caption, columns that are
  // empty or may be dropped go, and cells wrap. If that is not enough, each row becomes a
  // paragraph.
  void fit_to(std::optional<std::size_t> most_columns) { width_ = most_columns; }
  // By their headings, the least useful first.
  void may_drop(std::vector<std::string> headings) { dispensable_ = std::move(headings); }

  [[nodiscard]] std::string text() const;
  [[nodiscard]] std::string markdown() const;
  [[nodiscard]] std::string csv() const;
  [[nodiscard]] std::string html() const;

 private:
  using Row = std::vector<std::string>;
  using Widths = std::vector<std::size_t>;

  [[nodiscard]] Widths full_widths() const;
  [[nodiscard]] Widths widths_with_wrapped_headings() const;
  [[nodiscard]] std::optional<Widths> widths_within(std::size_t most_columns) const;
  // Returns its heading and its value, or nothing if the first column varies.
  std::string take_constant_column();
  void remove_empty_columns();
  void remove_column(std::ptrdiff_t column);
  [[nodiscard]] std::string in_columns(const Widths& widths) const;
  [[nodiscard]] std::string in_paragraphs(std::size_t most_columns) const;

  std::vector<bool> to_the_right_;
  std::vector<Row> rows_;
  std::optional<std::size_t> width_;
  std::vector<std::string> dispensable_;
};

}  // namespace clsweep
