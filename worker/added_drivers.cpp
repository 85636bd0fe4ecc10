#include <fmt/core.h>

#include "os/drivers.hpp"
#include "os/error.hpp"
#include "os/files.hpp"
#include "os/hash.hpp"
#include "os/paths.hpp"
#include "worker/installation.hpp"

namespace clsweep {
namespace {

constexpr std::size_t max_label_length = 100;

// Where the next ",NAME=" starts. Other commas belong to a path or a value.
std::size_t next_setting(const std::string& text, std::size_t from) {
  constexpr std::string_view name_letters =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";
  for (auto comma = text.find(',', from); comma != std::string::npos;
       comma = text.find(',', comma + 1)) {
    const auto end = text.find_first_not_of(name_letters, comma + 1);
    if (end != std::string::npos && end > comma + 1 && text[end] == '=') return comma;
  }
  return text.size();
}

}  // namespace

std::vector<Driver> parse_added_drivers(const std::string& text) {
  std::size_t end = next_setting(text, 0);
  const fs::path path = path_of(text.substr(0, end));
  std::map<std::string, std::string> environment;
  std::string label;
  while (end < text.size()) {
    const auto equals = text.find('=', end);
    const std::string name = text.substr(end + 1, equals - end - 1);
    end = next_setting(text, equals);
    (lower_case(name) == "label" ? label : environment[name]) =
        text.substr(equals + 1, end - equals - 1);
  }
  if (label.size() > max_label_length || printable(label) != label || contains(label, "\n"))
    throw InputError(
        fmt::format("a label is at most {} printable ASCII characters", max_label_length));
  // Only their hash, since results are shared and the values may be private.
  std::string settings;
  for (const auto& [name, value] : environment) settings += fmt::format("{}={}\n", name, value);
  if (!settings.empty()) label += '+' + hash_of(settings).substr(0, 6);
  if (!label.empty()) environment[driver_label_variable] = label;

  if (std::error_code error; !fs::exists(path, error))
    throw InputError(fmt::format("there is no file or folder '{}'", path.string()));
  std::vector<Driver> drivers;
  for (const auto& [library, source] : os::drivers_at(fs::absolute(path))) {
    if (library.empty()) throw InputError(source + " names no library");
    drivers.push_back({library, source, environment});
  }
  if (drivers.empty()) throw InputError(path.string() + " holds no .icd file");
  return drivers;
}

}  // namespace clsweep
