#include "cli/drivers/destination.hpp"

#include <fmt/core.h>

#include <ostream>

#include "cli/options/database.hpp"
#include "cli/output.hpp"
#include "os/paths.hpp"
#include "os/system.hpp"
#include "reports/escaping.hpp"

namespace clsweep::cli {
namespace {

Document with_tables_fitted(Document document) {
  for (auto& block : document.blocks) {
    if (auto* table = std::get_if<Table>(&block)) table->fit_to(os::terminal_columns(stdout));
  }
  return document;
}

}  // namespace

fs::path output_file(const Arguments& arguments, const std::string& name) {
  fs::path file = path_of(name);
  if (name.empty() || (fs::exists(file) && !fs::is_regular_file(file)) ||
      !os::can_write(fs::absolute(file).parent_path()))
    throw InputError(fmt::format("--output: cannot write '{}'", name));
  const auto is_same_as = [&](const fs::path& input) {
    std::error_code absent;
    return !input.empty() && fs::weakly_canonical(fs::absolute(file), absent) ==
                                 fs::weakly_canonical(fs::absolute(input), absent);
  };
  if (is_same_as(database_path(arguments)) ||
      is_same_as(path_of(arguments.text("baseline").value_or(""))))
    throw InputError(fmt::format("--output: '{}' is the database or the baseline itself", name));
  if (std::ranges::any_of(arguments.operands(), is_same_as, path_of))
    throw InputError(fmt::format("--output: '{}' is the file to be read", name));
  return file;
}

Destination::Destination(const Arguments& arguments) : prints_json_(arguments.has("json")) {
  if (const auto name = arguments.text("output"); name && *name != "-") {
    const fs::path& file = file_.emplace(output_file(arguments, *name));
    const std::string ending = lower_case(file.extension().string());
    if (!ending.empty()) format_ = report_format_names.find(ending.substr(1)).value_or(format_);
  }
  if (arguments.has("format")) {
    format_ = arguments.choice("format", report_format_names);
  } else if (prints_json_ && format_ == ReportFormat::table) {
    format_ = ReportFormat::json;
  }
}

void Destination::write(const Document& document) const {
  if (!file_ && !prints_json_ && format_ == ReportFormat::table)
    return fmt::print("{}", fitted(render(with_tables_fitted(document), format_)));
  if (!file_)
    return fmt::print("{}", render(document, prints_json_ ? ReportFormat::json : format_));
  replace_file(*file_, [&](std::ostream& out) { out << render(document, format_); });
  if (prints_json_) return fmt::print("{}", render(document, ReportFormat::json));
  for (const auto& block : document.blocks) {
    const auto* paragraph = std::get_if<Paragraph>(&block);
    if (paragraph != nullptr && paragraph->is_verdict)
      fmt::print("{}\n", one_line(paragraph->text));
  }
  fmt::print("The report is {}\n", file_->string());
}

}  // namespace clsweep::cli
