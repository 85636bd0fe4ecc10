#include "reports/document.hpp"

#include <fmt/core.h>

#include "reports/escaping.hpp"

namespace clsweep {
namespace {

struct AsText {
  std::string operator()(const Heading& heading) const {
    return "== " + one_line(heading.text) + "\n\n";
  }
  std::string operator()(const Paragraph& paragraph) const {
    return one_line(paragraph.text) + "\n\n";
  }
  std::string operator()(const Chart& /*chart*/) const { return ""; }
  std::string operator()(const Table& table) const { return table.text() + '\n'; }
};

struct AsMarkdown {
  std::string operator()(const Heading& heading) const {
    return "## " + markdown_text(heading.text) + "\n\n";
  }
  std::string operator()(const Paragraph& paragraph) const {
    return fmt::format("{0}{1}{0}\n\n", paragraph.is_verdict ? "**" : "",
                       markdown_text(paragraph.text));
  }
  std::string operator()(const Chart& /*chart*/) const { return ""; }
  std::string operator()(const Table& table) const { return table.markdown() + '\n'; }
};

struct AsHtml {
  std::string operator()(const Heading& heading) const {
    return "<h2>" + html_text(heading.text) + "</h2>\n";
  }
  std::string operator()(const Paragraph& paragraph) const {
    return fmt::format("<p{}>{}</p>\n", paragraph.is_verdict ? " class=\"verdict\"" : "",
                       html_text(paragraph.text));
  }
  std::string operator()(const Chart& chart) const {
    return fmt::format("<figure>\n<figcaption>{}</figcaption>\n{}</figure>\n",
                       html_text(chart.caption), chart.svg);
  }
  std::string operator()(const Table& table) const { return table.html(); }
};

std::string body_of(const Document& document, const auto& form) {
  std::string text;
  for (const auto& block : document.blocks) text += std::visit(form, block);
  return text;
}

std::string page_of(const Document& document) {
  return fmt::format(
      "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
      "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
      "<link rel=\"icon\" href=\"data:,\">\n<title>{0}</title>\n<style>\n{1}</style>\n"
      "<main>\n<h1>{0}</h1>\n{2}</main>\n<script>\n{3}</script>\n</html>\n",
      html_text(document.title), report_file("page/report.css"), body_of(document, AsHtml()),
      report_file("page/report.js"));
}

}  // namespace

std::string render(const Document& document, ReportFormat format) {
  switch (format) {
    case ReportFormat::table:
      return body_of(document, AsText());
    case ReportFormat::markdown:
      return "# " + markdown_text(document.title) + "\n\n" + body_of(document, AsMarkdown());
    case ReportFormat::csv:
      return document.records.csv();
    case ReportFormat::html:
      return document.page.empty() ? page_of(document) : document.page;
    default:
      return to_text(document.data) + '\n';
  }
}

}  // namespace clsweep
