// The JSON form of each record. Readers ignore fields they do not know, and throw an InputError
// that names a field that is missing or malformed.
#pragma once

#include <boost/json/value.hpp>

#include "device/device.hpp"
#include "kernels/call.hpp"
#include "os/error.hpp"
#include "wire/records.hpp"

namespace clsweep {

namespace json = boost::json;

json::value parse_json(std::string_view text);
// Always valid UTF-8, though a file's name or a driver's message need not be.
std::string to_text(const json::value& value);

// Typed access to the fields of one object.
class JsonFields {
 public:
  explicit JsonFields(const json::value& value);

  // A null counts as absent.
  [[nodiscard]] bool has(std::string_view name) const;
  [[nodiscard]] const json::value& value(std::string_view name) const;
  [[nodiscard]] std::string text(std::string_view name) const;
  [[nodiscard]] std::int64_t integer(std::string_view name) const;
  [[nodiscard]] double number(std::string_view name) const;
  [[nodiscard]] bool flag(std::string_view name) const;
  [[nodiscard]] const json::array& list(std::string_view name) const;

  template <typename Enum, std::size_t count>
  [[nodiscard]] Enum choice(std::string_view name, const Names<Enum, count>& names) const {
    if (const auto found = names.find(text(name))) return *found;
    throw InputError("field '" + std::string(name) + "' has the unknown value '" + text(name) +
                     "'");
  }

 private:
  const json::object* object_;
};

// As the fields time_us, spread and timer of a larger record.
void add_timing(json::object& object, const std::optional<Timing>& timing);
Timing timing_from(const JsonFields& fields);

json::object to_json(const Config& config);
json::object to_json(const Call& call);
json::object to_json(const Device& device);
json::object to_json(const Trial& trial);
json::object to_json(const Winner& winner);
json::object to_json(const StoredRange& range);
json::object to_json(const Result& result);

Config config_from(const json::value& value);
Call call_from(const json::value& value);
Device device_from(const json::value& value);
Trial trial_from(const json::value& value);
Winner winner_from(const json::value& value);
StoredRange stored_range_from(const json::value& value);
std::vector<Choice> choices_from(const json::value& result);
std::vector<Stretch> parts_from(const json::value& result);

template <typename Records>
json::array to_json_array(const Records& records) {
  json::array all;
  for (const auto& record : records) all.emplace_back(to_json(record));
  return all;
}

}  // namespace clsweep
