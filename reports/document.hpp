// A report, before it takes one of its forms.
#pragma once

#include <variant>

#include "reports/table.hpp"
#include "wire/json.hpp"

namespace clsweep {

struct Heading {
  std::string text;
};
struct Paragraph {
  std::string text;
  bool is_verdict = false;
};
// Only a page shows these.
struct Chart {
  std::string caption;
  std::string svg;
};

struct Document {
  std::string title;
  std::vector<std::variant<Heading, Paragraph, Chart, Table>> blocks;
  Table records{{}};  // for CSV
  json::value data;
  std::string page;  // for HTML, if the blocks are only a summary of it
};

enum class ReportFormat : std::uint8_t { table, markdown, csv, html, json };
inline constexpr Names<ReportFormat, 5> report_format_names{{"table", "md", "csv", "html", "json"}};

std::string render(const Document& document, ReportFormat format);

// The text of a file in this folder.
std::string_view report_file(std::string_view path);

}  // namespace clsweep
