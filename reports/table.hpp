#pragma once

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

  [[nodiscard]] std::string text() const;
  [[nodiscard]] std::string markdown() const;
  [[nodiscard]] std::string csv() const;
  [[nodiscard]] std::string html() const;

 private:
  std::vector<bool> to_the_right_;
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace clsweep
