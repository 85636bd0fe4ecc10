// Tells a workload's format from its content, and reads it.
#include <fmt/core.h>

#include "workloads/import/pasted.hpp"

namespace clsweep {
namespace {

// How far down a table's header or a first descriptor may be.
constexpr std::size_t lines_looked_at = 1000;

enum class Format : std::uint8_t { notation, table, benchdnn, log };

bool is_comment(std::string_view line) { return trimmed(line).starts_with('#'); }

bool is_notation(std::string_view line) {
  line = trimmed(line);
  const std::string start = lower_case(std::string(line.substr(0, line.find_first_of(" \t,;"))));
  return (start == "gemm" || start == "conv") && contains(line.substr(0, line.find('#')), "=");
}

struct LogFormat {
  bool (*knows)(std::string_view line);
  void (*read)(std::string_view line, Import& import);
};

// One application may print several.
constexpr auto log_formats = std::to_array<LogFormat>({{is_cublaslt_line, read_cublaslt_line},
                                                       {is_onednn_line, read_onednn_line},
                                                       {is_amd_bench_line, read_amd_bench_line},
                                                       {is_miopen_line, read_miopen_line}});

const LogFormat* log_format_of(std::string_view line) {
  if (is_notation(line)) return nullptr;
  for (const LogFormat& format : log_formats) {
    if (format.knows(line)) return &format;
  }
  return nullptr;
}

Format format_of(const Pieces& lines) {
  bool log = false;
  bool batch = false;
  each_pasted_line(lines, [&](const PastedLine& line) {
    log = log || log_format_of(line.text) != nullptr;
    if (line.number <= lines_looked_at && !batch)
      batch = is_benchdnn_line(std::string_view(line.text).substr(0, 4096));
  });
  if (log) return Format::log;
  bool notation = false;
  // Some programs write a header as a comment, and a comment may look like one.
  bool header_in_comment = false;
  for (std::size_t i = 0; i < std::min(lines.size(), lines_looked_at); ++i) {
    const std::string_view line = lines[i].substr(0, 4096);
    if (is_notation(line)) {
      notation = true;
    } else if (is_table_header(line)) {
      if (!is_comment(line)) return Format::table;  // whatever its title looked like
      header_in_comment = true;
    }
  }
  if (notation) return Format::notation;
  if (batch) return Format::benchdnn;
  return header_in_comment ? Format::table : Format::notation;
}

// A # starts a comment, except within a name.
std::string_view before_comment(std::string_view line) {
  constexpr std::string_view separators = " \t,;";
  for (std::size_t sign = 0; (sign = line.find('#', sign)) != std::string_view::npos;) {
    const auto equals = line.rfind('=', sign);
    if (equals == std::string_view::npos) return line.substr(0, sign);
    const std::string_view key = trimmed(line.substr(0, equals));
    const std::string_view value = line.substr(equals + 1, sign - equals - 1);
    const bool in_name =
        lower_case(std::string(key.substr(key.find_last_of(separators) + 1))) == "name" &&
        (value.empty() || (!contains(separators, value.substr(value.size() - 1)) &&
                           trimmed(value).find_first_of(separators) == std::string_view::npos));
    const auto end = line.find_first_of(separators, sign);
    // As in "name=a# remark".
    const bool words_follow = end == sign + 1 && !trimmed(line.substr(end)).empty() &&
                              line.find('=', end) == std::string_view::npos;
    if (!in_name || words_follow) return line.substr(0, sign);
    sign = end;
  }
  return line;
}

Workload read_notation(const Pieces& lines, const std::string& source) {
  Workload workload;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const std::string_view line = before_comment(lines[i]);
    if (line.find_first_not_of(" \t,;") == std::string_view::npos) continue;
    try {
      std::ranges::move(parse_entries(line), std::back_inserter(workload));
    } catch (const InputError& error) {
      const bool unknown = workload.empty() && !is_notation(line);
      throw InputError(fmt::format(
          "{}:{}: {}{}", source, i + 1, error.what(),
          unknown ? ". Nor is this a table with a header row such as m,n,k, or a list from "
                    "benchdnn, oneDNN, MIOpen, rocBLAS, hipBLASLt or cuBLASLt"
                  : ""));
    }
  }
  return workload;
}

void read_log(const Pieces& lines, Import& import) {
  each_pasted_line(lines, [&](const PastedLine& line) {
    if (const LogFormat* format = log_format_of(line.text)) {
      import.at_line(line.number, [&] { format->read(line.text, import); }, line.count);
    } else {
      import.remark(line.number, "left out: no call of a library whose log is read");
    }
  });
}

}  // namespace

Workload parse_workload(std::string text, const std::string& source, const Warn& warn) {
  const Pieces lines = lines_of(text, source);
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
