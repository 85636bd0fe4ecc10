#include "reports/table.hpp"

#include <fmt/core.h>

#include "reports/escaping.hpp"

namespace clsweep {

Table::Table(const std::vector<std::string>& headings) : rows_(1) {
  for (const std::string& heading : headings) {
    to_the_right_.push_back(heading.starts_with('>'));
    rows_.front().push_back(heading.substr(to_the_right_.back() ? 1 : 0));
  }
}

Table Table::without_rows() const {
  Table table = *this;
  table.rows_.resize(1);
  return table;
}

std::string Table::markdown() const {
  std::string result;
  for (const auto& row : rows_) {
    for (const std::string& cell : row) result += "| " + markdown_text(cell) + ' ';
    result += "|\n";
    if (&row != &rows_.front()) continue;
    for (const bool right : to_the_right_) result += right ? "| ---: " : "| --- ";
    result += "|\n";
  }
  return result;
}

std::string Table::csv() const {
  std::string result;
  for (const auto& row : rows_) {
    for (std::size_t i = 0; i < row.size(); ++i) result += (i == 0 ? "" : ",") + csv_field(row[i]);
    result += '\n';
  }
  return result;
}

std::string Table::html() const {
  std::string result = "<div class=\"scroll\"><table>\n<thead>";
  for (const auto& row : rows_) {
    const bool heads = &row == &rows_.front();
    result += "<tr>";
    for (std::size_t i = 0; i < row.size(); ++i) {
      const char* kind = to_the_right_[i] ? " class=\"number\"" : "";
      result += heads ? fmt::format("<th{}><button>{}</button></th>", kind, html_text(row[i]))
                      : fmt::format("<td{}>{}</td>", kind, html_text(row[i]));
    }
    result += heads ? "</tr></thead>\n<tbody>\n" : "</tr>\n";
  }
  return result + "</tbody></table></div>\n";
}

}  // namespace clsweep
