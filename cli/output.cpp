#include "cli/output.hpp"

#include "os/system.hpp"
#include "reports/wrapping.hpp"

namespace clsweep::cli {

void warn(const std::string& message) { fmt::print(stderr, "clsweep: {}\n", message); }

void warn_of_idle(const Arguments& arguments, const std::vector<std::string>& options,
                  std::string_view reason) {
  for (const std::string& option : options) {
    if (arguments.has(option)) warn(fmt::format("--{} changes nothing here: {}", option, reason));
  }
}

void print(const Arguments& arguments, const json::value& data, const std::string& text) {
  fmt::print("{}", arguments.has("json") ? to_text(data) + '\n' : text);
}

bool prints_to_terminal() { return os::terminal_columns(stdout).has_value(); }

std::string fitted(Table table) {
  table.fit_to(os::terminal_columns(stdout));
  return table.text();
}

std::string fitted(const std::string& prose) {
  const auto columns = os::terminal_columns(stdout);
  return columns ? wrapped_lines(prose, *columns) : prose;
}

}  // namespace clsweep::cli
