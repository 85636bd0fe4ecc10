// Tells a workload's format from its content, and reads it.
#include <fmt/core.h>

#include <boost/algorithm/string/replace.hpp>
#include <utility>

#include "workloads/import/import.hpp"

namespace clsweep {
namespace {

// Logs repeat a few problems in long lines, so they alone may be larger.
constexpr std::size_t max_list_bytes = 16 << 20;
constexpr std::size_t max_lines = 1 << 23;
// How far down a table's header or a first descriptor may be.
constexpr std::size_t lines_looked_at = 1000;

enum class Format : std::uint8_t { notation, table, benchdnn, log };

bool is_comment(std::string_view line) { return trimmed(line).starts_with('#'); }

bool is_notation(std::string_view line) {
  line = trimmed(line);
  const std::string start = lower_case(std::string(line.substr(0, line.find_first_of(" \t,;"))));
  return (start == "gemm" || start == "conv") && contains(line.substr(0, line.find('#')), "=");
}

bool is_log_line(std::string_view line) {
  return (is_cublaslt_line(line) || is_miopen_line(line)) && !is_comment(line) &&
         !is_notation(line);
}

Format format_of(const Pieces& lines) {
  if (std::ranges::any_of(lines, is_log_line)) return Format::log;
  std::optional<Format> first;
  // Some programs write a header as a comment, and a comment may look like one.
  bool header_in_comment = false;
  for (std::size_t i = 0; i < std::min(lines.size(), lines_looked_at); ++i) {
    const std::string_view line = lines[i].substr(0, 4096);
    if (is_notation(line)) {
      first = first.value_or(Format::notation);
    } else if (is_benchdnn_line(line)) {
      first = first.value_or(Format::benchdnn);
    } else if (is_table_header(line)) {
      if (!is_comment(line)) return Format::table;  // whatever its title looked like
      header_in_comment = true;
    }
  }
  return first.value_or(header_in_comment ? Format::table : Format::notation);
}

Workload read_notation(const Pieces& lines, const std::string& source) {
  Workload workload;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const std::string_view line = lines[i].substr(0, lines[i].find('#'));
    if (line.find_first_not_of(" \t,;") == std::string_view::npos) continue;
    try {
      std::ranges::move(parse_entries(line), std::back_inserter(workload));
    } catch (const InputError& error) {
      const bool unknown = workload.empty() && !is_notation(line);
      throw InputError(fmt::format(
          "{}:{}: {}{}", source, i + 1, error.what(),
          unknown ? ". Nor is this a table with a header row such as m,n,k, or a list from "
                    "benchdnn, MIOpenDriver or cuBLASLt"
                  : ""));
    }
  }
  return workload;
}

void read_log(const Pieces& lines, Import& import) {
  for (std::size_t next = 0; next < lines.size();) {
    const std::size_t number = next + 1;
    std::string line(trimmed(lines[next++]));
    if (line.empty() || is_comment(line)) continue;
    while (line.ends_with('\\') && next < lines.size()) {
      line.back() = ' ';
      line += trimmed(lines[next++]);
    }
    if (is_cublaslt_line(line)) {
      import.at_line(number, [&] { read_cublaslt_line(line, import); });
    } else if (is_miopen_line(line)) {
      import.at_line(number, [&] { read_miopen_line(line, import); });
    } else {
      import.remark(number, "left out: no call of cuBLASLt or MIOpen");
    }
  }
}

}  // namespace

Workload parse_workload(std::string text, const std::string& source, const Warn& warn) {
  // A bare carriage return would otherwise let a comment swallow the problems after it.
  boost::replace_all(text, "\r\n", "\n");
  std::ranges::replace(text, '\r', '\n');
  if (std::cmp_greater(std::ranges::count(text, '\n'), max_lines))
    throw InputError(fmt::format("{} has more than {} lines", source, max_lines));
  const Pieces lines = split(text, '\n');
  const Format format = format_of(lines);
  if (format != Format::log && text.size() > max_list_bytes) {
    throw InputError(
        fmt::format("cannot read {}: it is longer than {} MiB", source, max_list_bytes >> 20));
  }
  Import import(source);
  if (format == Format::table) read_table(lines, import);
  if (format == Format::benchdnn) read_benchdnn(lines, import);
  if (format == Format::log) read_log(lines, import);
  Workload workload =
      format == Format::notation ? read_notation(lines, source) : import.finish(warn);
  if (workload.empty()) throw InputError(fmt::format("{} holds no problem", source));
  return workload;
}

}  // namespace clsweep
