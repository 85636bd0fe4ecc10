#include "tuner/own/family_file.hpp"

#include <fmt/core.h>

#include <boost/algorithm/string/trim.hpp>
#include <boost/json/stream_parser.hpp>
#include <sstream>

#include "os/paths.hpp"
#include "tuner/own/family.hpp"
#include "workloads/input_file.hpp"

namespace clsweep::own {
namespace {

constexpr std::size_t max_file_bytes = 1 << 20;
constexpr std::size_t max_code_bytes = 16 << 20;
constexpr std::size_t max_inclusions = 1000;

json::value parse_with_comments(const std::string& text) {
  json::parse_options options;
  options.allow_comments = options.allow_trailing_commas = true;
  json::stream_parser parser({}, options);
  json::error_code error;
  const std::size_t used = parser.write(text, error);
  if (!error) parser.finish(error);
  if (!error) return parser.release();
  const auto line = std::ranges::count(std::string_view(text).substr(0, used), '\n') + 1;
  throw InputError(fmt::format("line {} is not JSON in UTF-8: {}", line, error.message()));
}

// What follows a directive such as "include", if that is what the line holds.
std::optional<std::string> operand_of(std::string_view directive, std::string line) {
  boost::trim(line);
  if (!line.starts_with('#')) return std::nullopt;
  line = boost::trim_copy(line.substr(1));
  if (!line.starts_with(directive)) return std::nullopt;
  return boost::trim_copy(line.substr(directive.size()));
}

// The sources as one text with what they include, so that the family's hash covers all of it. The
// compiler's log still names the right file and line.
class SourceText {
 public:
  explicit SourceText(fs::path folder) : folder_(std::move(folder)) {}

  void add(const fs::path& given) {
    const fs::path name = given.lexically_normal();
    if (closed_.contains(name)) return;
    if (++inclusions_ > max_inclusions || text.size() > max_code_bytes) {
      throw InputError(fmt::format("they come to over {} inclusions or {} MiB", max_inclusions,
                                   max_code_bytes >> 20));
    }
    std::istringstream lines(read_input_file(folder_ / name, max_code_bytes));
    closed_.insert(name);
    bool once = false;
    mark(name, 1);
    std::string line;
    for (int number = 1; std::getline(lines, line); ++number) {
      if (line.ends_with('\r')) line.pop_back();
      const bool says_once = operand_of("pragma", line) == "once";
      once = once || says_once;
      if (const auto included = included_by(line, name)) {
        add(*included);
        mark(name, number + 1);
      } else {
        text += (says_once ? "" : line) + '\n';
      }
    }
    if (!once) closed_.erase(name);
  }

  std::string text;

 private:
  void mark(const fs::path& name, int line) {
    text +=
        fmt::format("#line {} {}\n", line, to_text(json::value(printable(name.generic_string()))));
  }

  // One that does not exist is left to the compiler, since a condition may rule it out.
  [[nodiscard]] std::optional<fs::path> included_by(const std::string& line,
                                                    const fs::path& name) const {
    const auto operand = operand_of("include", line);
    if (!operand || !operand->starts_with('"')) return std::nullopt;
    fs::path included = name.parent_path() / path_of(operand->substr(1, operand->find('"', 1) - 1));
    std::error_code error;
    if (!fs::is_regular_file(folder_ / included, error)) return std::nullopt;
    return included;
  }

  fs::path folder_;
  std::set<fs::path> closed_;  // being read, or to be read only once
  std::size_t inclusions_ = 0;
};

std::vector<std::string> code_of(const Definition& definition, const fs::path& folder) try {
  constexpr std::string_view spirv_magic = "\x03\x02\x23\x07";
  std::vector<std::string> code;
  std::size_t bytes = 0;
  for (const std::string& name : definition.modules) {
    const std::string& module =
        code.emplace_back(read_input_file(folder / path_of(name), max_code_bytes));
    if (!module.starts_with(spirv_magic) || module.size() % 4 != 0)
      throw InputError(name + " is not a binary SPIR-V module");
    bytes += module.size();
    if (bytes > max_code_bytes)
      throw InputError(fmt::format("they come to over {} MiB", max_code_bytes >> 20));
  }
  if (!code.empty()) return code;
  SourceText sources(folder);
  for (const std::string& name : definition.sources) sources.add(path_of(name));
  if (sources.text.find('\0') != std::string::npos)
    throw InputError("they are not UTF-8 text; SPIR-V goes under 'modules'");
  return {sources.text};
} catch (const InputError& error) {
  throw InputError(
      fmt::format("'{}': {}", definition.modules.empty() ? "sources" : "modules", error.what()));
}

}  // namespace

std::shared_ptr<const Family> load_family(const fs::path& path) {
  const std::string text = read_input_file(path, max_file_bytes);
  try {
    const json::value file = parse_with_comments(text);
    return std::make_shared<OwnFamily>(file, code_of(read_definition(file), path.parent_path()));
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", path.string(), error.what()));
  }
}

}  // namespace clsweep::own
