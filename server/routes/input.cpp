#include <fmt/format.h>

#include "os/quantity.hpp"
#include "server/routes/routes.hpp"

namespace clsweep::routes {

std::optional<std::string> Input::text(const std::string& name) const {
  const auto found = query.find(name);
  if (found == query.end() || found->second.empty()) return std::nullopt;
  return found->second;
}

std::string Input::required(const std::string& name) const {
  if (auto given = text(name)) return std::move(*given);
  throw InputError(fmt::format("the parameter '{}' is missing", name));
}

std::optional<std::int64_t> Input::count(const std::string& name, std::int64_t most) const {
  if (!query.contains(name)) return std::nullopt;
  const auto number = to_number<std::int64_t>(query.at(name));
  if (number && *number >= 1 && *number <= most) return number;
  throw InputError(fmt::format("'{}' must be a whole number from 1 to {}", name, most));
}

std::int64_t Input::limit(std::int64_t usual, std::int64_t most) const {
  return count("limit", most).value_or(usual);
}

HttpResponse json_response(const json::value& value, unsigned status) {
  return {.status = status, .body = shared(to_text(value) + '\n')};
}

double seconds_in(const JsonFields& fields, std::string_view name, double usual) {
  constexpr double day = 86400;
  if (!fields.has(name)) return usual;
  const double seconds = fields.value(name).is_string()
                             ? parse_seconds(fields.text(name)).value_or(0)
                             : fields.number(name);
  if (seconds > 0 && seconds <= day) return seconds;
  throw InputError(
      fmt::format("field '{}' must be a time above 0 and up to 24h, such as 90s", name));
}

std::optional<std::int64_t> count_in(const JsonFields& fields, std::string_view name,
                                     std::int64_t most) {
  if (!fields.has(name)) return std::nullopt;
  const std::int64_t count = fields.integer(name);
  if (count >= 1 && count <= most) return count;
  throw InputError(fmt::format("field '{}' must be from 1 to {}", name, most));
}

void allow_only(const json::value& object, std::initializer_list<std::string_view> names) {
  for (const auto& field : object.as_object()) {
    const std::string_view name = field.key();
    if (std::ranges::count(names, name) > 0) continue;
    throw InputError(fmt::format("unknown field '{}'; the fields are {}", name.substr(0, 100),
                                 fmt::join(names, " ")));
  }
}

}  // namespace clsweep::routes
