#include "reports/dashboard/files.hpp"

#include <fmt/core.h>

#include <boost/algorithm/string/replace.hpp>

#include "reports/document.hpp"

namespace clsweep::dashboard {
namespace {

// They are joined and import nothing, since modules in one file cannot import each other. Each
// uses only those before it.
constexpr std::array scripts{
    "elements",     "wording",    "addresses",    "source",    "charts",       "tuning", "lists",
    "device_pages", "range_page", "problem_page", "jobs_page", "compare_page", "main"};

// It shows what other machines sent, so it gets no network.
constexpr std::string_view saved_policy =
    "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:; "
    "form-action 'none'; base-uri 'none'";

}  // namespace

std::string_view file(const std::string& name) {
  if (name != "dashboard.js") return report_file("dashboard/web/" + name);
  static const std::string joined = [] {
    std::string text;
    for (const char* script : scripts) text += file(std::string(script) + ".js");
    return text;
  }();
  return joined;
}

std::string page_holding(const json::value& data) {
  std::string page(file("index.html"));
  boost::replace_first(
      page, R"(<link rel="stylesheet" href="dashboard.css">)",
      fmt::format(
          "<meta http-equiv=\"Content-Security-Policy\" content=\"{}\">\n<style>\n{}</style>",
          saved_policy, file("dashboard.css")));
  // With no "<" in it, no text can end its element.
  boost::replace_first(
      page, R"(<script type="module" src="dashboard.js"></script>)",
      fmt::format("<script type=\"application/json\" id=\"saved\">{}</script>\n"
                  "<script type=\"module\">\n{}</script>",
                  boost::replace_all_copy(to_text(data), "<", "\\u003c"), file("dashboard.js")));
  return page;
}

}  // namespace clsweep::dashboard
