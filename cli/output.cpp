#include "cli/output.hpp"

namespace clsweep::cli {

void warn(const std::string& message) { fmt::print(stderr, "clsweep: {}\n", message); }

void print(const Arguments& arguments, const json::value& data, const std::string& text) {
  fmt::print("{}", arguments.has("json") ? to_text(data) + '\n' : text);
}

}  // namespace clsweep::cli
