#include "wire/json.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <boost/nowide/utf/utf.hpp>
#include <cmath>

#include "kernels/notation.hpp"

namespace clsweep {
namespace {

[[noreturn]] void refuse(std::string_view name, std::string_view expected) {
  throw InputError(fmt::format("field '{}' must be {}", name, expected));
}

// Puts U+FFFD for each stray byte. Boost's own converters would drop the byte after it as well,
// which may be a closing quote.
std::string as_valid_utf8(std::string text) {
  namespace utf = boost::nowide::utf;
  if (std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; })) return text;
  std::string valid;
  for (auto next = text.cbegin(); next != text.cend();) {
    const auto start = next;
    if (utf::is_valid_codepoint(utf::utf_traits<char>::decode(next, text.cend()))) {
      valid.append(start, next);
    } else {
      valid += "\xEF\xBF\xBD";
      next = start + 1;
    }
  }
  return valid;
}

constexpr auto device_texts = std::to_array<std::pair<const char*, std::string Device::*>>({
    {"id", &Device::id},
    {"target", &Device::target},
    {"hardware", &Device::hardware},
    {"name", &Device::name},
    {"implementation", &Device::implementation},
    {"driver", &Device::driver},
    {"driver_build", &Device::driver_build},
    {"vendor", &Device::vendor},
    {"platform", &Device::platform},
    {"location", &Device::location},
    {"layered_on", &Device::layered_on},
    {"driver_uuid", &Device::driver_uuid},
    {"label", &Device::label},
    {"board", &Device::board},
});
constexpr auto device_flags = std::to_array<std::pair<const char*, bool Device::*>>({
    {"layered", &Device::layered},
    {"shares_host_memory", &Device::shares_host_memory},
    {"has_local_memory", &Device::has_local_memory},
    {"has_int64", &Device::has_int64},
    {"emulates_gpu", &Device::emulates_gpu},
    {"takes_spirv", &Device::takes_spirv},
});
constexpr auto device_numbers = std::to_array<std::pair<const char*, std::int64_t Device::*>>({
    {"compute_units", &Device::compute_units},
    {"max_group_size", &Device::max_group_size},
    {"local_memory_bytes", &Device::local_memory_bytes},
    {"global_memory_bytes", &Device::global_memory_bytes},
    {"max_buffer_bytes", &Device::max_buffer_bytes},
    {"vector_bytes", &Device::vector_bytes},
    {"ptx_level", &Device::ptx_level},
    {"vendor_id", &Device::vendor_id},
    {"clock_mhz", &Device::clock_mhz},
    {"cache_bytes", &Device::cache_bytes},
    {"max_image_side", &Device::max_image_side},
});
constexpr auto probed_numbers = std::to_array<std::pair<const char*, double Probed::*>>({
    {"launch_us", &Probed::launch_us},
    {"gigabytes_a_second", &Probed::gigabytes_a_second},
    {"gflops", &Probed::gflops},
    {"cache_bytes", &Probed::cache_bytes},
});
// Descriptions that the first release stored lack these.
constexpr auto later_device_fields = std::to_array<std::string_view>(
    {"layered_on", "driver_uuid", "label", "emulates_gpu", "takes_spirv", "vendor_id", "clock_mhz",
     "cache_bytes", "max_image_side", "has_int64", "board"});

json::object record(const Subject& subject, const Origin& origin) {
  return {{"target", subject.target},
          {"problem", subject.problem},
          {"family", subject.family},
          {"family_hash", subject.family_hash},
          {"config", to_json(subject.config)},
          {"host", origin.host},
          {"at", origin.at}};
}

Subject subject_from(const JsonFields& fields) {
  return {fields.text("target"), fields.text("problem"), fields.text("family"),
          fields.text("family_hash"), config_from(fields.value("config"))};
}

Origin origin_from(const JsonFields& fields) { return {fields.text("host"), fields.integer("at")}; }

void add_choice(json::object& object, const Choice& choice, const Problem& problem) {
  object["family"] = choice.family;
  object["family_hash"] = choice.family_hash;
  object["config"] = to_json(choice.config);
  object["match"] = match_names[choice.match];
  object["inherited"] = choice.inherited;
  object["range"] = choice.range.empty() ? nullptr : json::value(choice.range);
  add_timing(object, choice.timing);
  object["gflops"] = choice.timing ? json::value(gflops(problem, choice.timing->time_us)) : nullptr;
}

Choice choice_from(const json::value& value) {
  const JsonFields fields(value);
  return {fields.text("family"),
          fields.text("family_hash"),
          config_from(fields.value("config")),
          fields.choice("match", match_names),
          fields.has("time_us") ? std::optional(timing_from(fields)) : std::nullopt,
          fields.has("inherited") && fields.flag("inherited"),
          fields.has("range") ? fields.text("range") : ""};
}

}  // namespace

json::value parse_json(std::string_view text) {
  json::error_code error;
  json::value value = json::parse(text, error);
  if (error) throw InputError("not valid JSON: " + error.message());
  return value;
}

std::string to_text(const json::value& value) { return as_valid_utf8(json::serialize(value)); }

JsonFields::JsonFields(const json::value& value) : object_(value.if_object()) {
  if (object_ == nullptr) throw InputError("expected a JSON object");
}

bool JsonFields::has(std::string_view name) const {
  const json::value* found = object_->if_contains(name);
  return found != nullptr && !found->is_null();
}

const json::value& JsonFields::value(std::string_view name) const {
  if (!has(name)) throw InputError(fmt::format("field '{}' is missing", name));
  return object_->at(name);
}

std::string JsonFields::text(std::string_view name) const {
  if (!value(name).is_string()) refuse(name, "text");
  return std::string(value(name).get_string());
}

std::int64_t JsonFields::integer(std::string_view name) const {
  json::error_code error;
  const auto result = value(name).to_number<std::int64_t>(error);
  if (error) refuse(name, "a whole number");
  return result;
}

double JsonFields::number(std::string_view name) const {
  json::error_code error;
  const auto result = value(name).to_number<double>(error);
  if (error || !std::isfinite(result)) refuse(name, "a number");
  return result;
}

bool JsonFields::flag(std::string_view name) const {
  if (!value(name).is_bool()) refuse(name, "true or false");
  return value(name).get_bool();
}

const json::array& JsonFields::list(std::string_view name) const {
  if (!value(name).is_array()) refuse(name, "a list");
  return value(name).get_array();
}

void add_timing(json::object& object, const std::optional<Timing>& timing) {
  object["time_us"] = timing ? json::value(timing->time_us) : nullptr;
  object["spread"] = timing ? json::value(timing->spread) : nullptr;
  object["timer"] = timing ? json::value(timing->timer) : nullptr;
}

Timing timing_from(const JsonFields& fields) {
  if (fields.number("time_us") <= 0) refuse("time_us", "above 0");
  return {fields.number("time_us"), fields.number("spread"), fields.text("timer")};
}

json::object to_json(const Config& config) {
  json::object object;
  for (const auto& [name, value] : config) object[name] = value;
  return object;
}

Config config_from(const json::value& value) {
  const JsonFields fields(value);
  Config config;
  for (const auto& entry : value.get_object()) {
    const std::int64_t number = fields.integer(entry.key());
    if (!std::in_range<int>(number)) refuse(entry.key(), "a 32-bit number");
    config[entry.key()] = static_cast<int>(number);
  }
  return config;
}

json::object to_json(const Device& device) {
  json::object object;
  for (const auto& [name, member] : device_texts) object[name] = device.*member;
  object["type"] = device_type_names[device.type];
  for (const auto& [name, member] : device_flags) object[name] = device.*member;
  for (const auto& [name, member] : device_numbers) object[name] = device.*member;
  json::object& addresses = object["addresses"].emplace_object();
  for (const auto& [kind, address] : device.addresses) addresses[kind] = address;
  object["subgroup_sizes"] =
      json::array(device.subgroup_sizes.begin(), device.subgroup_sizes.end());
  object["extensions"] = json::array(device.extensions.begin(), device.extensions.end());
  if (device.probed == Probed()) return object;
  json::object& probed = object["probed"].emplace_object();
  for (const auto& [name, member] : probed_numbers) probed[name] = device.probed.*member;
  return object;
}

Device device_from(const json::value& value) {
  constexpr std::int64_t max_number = std::int64_t{1} << 48;
  const JsonFields fields(value);
  Device device;
  const auto expected = [&](std::string_view name) {
    return fields.has(name) || std::ranges::count(later_device_fields, name) == 0;
  };
  for (const auto& [name, member] : device_texts) {
    if (expected(name)) device.*member = fields.text(name);
  }
  device.type = fields.choice("type", device_type_names);
  for (const auto& [name, member] : device_flags) {
    if (expected(name)) device.*member = fields.flag(name);
  }
  if (fields.has("addresses")) {
    const JsonFields addresses(fields.value("addresses"));
    for (const auto& address : fields.value("addresses").get_object())
      device.addresses[address.key()] = addresses.text(address.key());
  }
  for (const auto& [name, member] : device_numbers) {
    if (expected(name)) device.*member = fields.integer(name);
    if (device.*member < 0 || device.*member > max_number) refuse(name, "from 0 to 2^48");
  }
  for (const auto& size : fields.list("subgroup_sizes")) {
    if (!size.is_int64()) refuse("subgroup_sizes", "a list of whole numbers");
    device.subgroup_sizes.push_back(size.get_int64());
  }
  for (const auto& extension : fields.list("extensions")) {
    if (!extension.is_string()) refuse("extensions", "a list of names");
    device.extensions.emplace(extension.get_string());
  }
  if (!fields.has("probed")) return device;
  for (const auto& [name, member] : probed_numbers)
    device.probed.*member = JsonFields(fields.value("probed")).number(name);
  return device;
}

json::object to_json(const Trial& trial) {
  json::object object = record(trial.subject, trial.origin);
  object["outcome"] = outcome_names[trial.outcome];
  add_timing(object, trial.timing);
  object["checked"] = trial.checked;
  object["attempts"] = trial.attempts;
  object["message"] = trial.message;
  return object;
}

Trial trial_from(const json::value& value) {
  const JsonFields fields(value);
  const Outcome outcome = fields.choice("outcome", outcome_names);
  const bool timed = outcome == Outcome::ok || fields.has("time_us");
  return {.subject = subject_from(fields),
          .outcome = outcome,
          .timing = timed ? std::optional(timing_from(fields)) : std::nullopt,
          .checked = fields.flag("checked"),
          .attempts = fields.integer("attempts"),
          .message = fields.text("message"),
          .origin = origin_from(fields)};
}

json::object to_json(const Winner& winner) {
  json::object object = record(winner.subject, winner.origin);
  object["kind"] = winner.kind;
  add_timing(object, winner.timing);
  object["general"] = winner.general;
  return object;
}

Winner winner_from(const json::value& value) {
  const JsonFields fields(value);
  return {subject_from(fields), fields.text("kind"), timing_from(fields), fields.flag("general"),
          origin_from(fields)};
}

json::object to_json(const Call& call) {
  json::array placements;
  for (const auto& [offset, ld, stride] : call.placements)
    placements.emplace_back(json::object{{"offset", offset}, {"ld", ld}, {"stride", stride}});
  return {{"placements", std::move(placements)},
          {"buffers_aligned", call.buffers_aligned},
          {"adds_to_convolution", call.adds_to_convolution},
          {"prepared", static_cast<int>(call.prepared)},
          {"prepared_bytes", call.prepared_bytes}};
}

Call call_from(const json::value& value) {
  const JsonFields fields(value);
  Call call{.buffers_aligned = fields.flag("buffers_aligned"),
            .adds_to_convolution = fields.flag("adds_to_convolution"),
            .prepared = static_cast<PreparedAs>(fields.integer("prepared")),
            .prepared_bytes = fields.integer("prepared_bytes")};
  for (std::size_t i = 0; i < call.placements.size(); ++i) {
    const JsonFields place(fields.list("placements").at(i));
    call.placements.at(i) = {place.integer("offset"), place.integer("ld"), place.integer("stride")};
  }
  return call;
}

json::object to_json(const StoredRange& range) {
  json::array parts;
  for (const StoredRange::Part& part : range.parts) {
    parts.emplace_back(json::object{{"range", part.range},
                                    {"family", part.family},
                                    {"family_hash", part.family_hash},
                                    {"config", to_json(part.config)}});
  }
  return {{"target", range.target},
          {"range", range.range},
          {"parts", std::move(parts)},
          {"host", range.origin.host},
          {"at", range.origin.at}};
}

StoredRange stored_range_from(const json::value& value) {
  const JsonFields fields(value);
  StoredRange range{fields.text("target"), fields.text("range"), {}, origin_from(fields)};
  for (const json::value& entry : fields.list("parts")) {
    const JsonFields part(entry);
    range.parts.push_back({part.text("range"), part.text("family"), part.text("family_hash"),
                           config_from(part.value("config"))});
  }
  return range;
}

json::object to_json(const Result& result) {
  json::object object{
      {"device", result.device}, {"target", result.target}, {"problem", to_string(result.range())}};
  add_choice(object, result.choices.at(0), result.problem);
  object["due"] = result.due;
  json::array alternatives;
  for (std::size_t i = 1; i < result.choices.size(); ++i) {
    add_choice(alternatives.emplace_back(json::object()).get_object(), result.choices[i],
               result.problem);
  }
  object["alternatives"] = std::move(alternatives);
  if (!result.least) return object;
  object["programs"] = result.programs;
  json::array& parts = object["parts"].emplace_array();
  for (const auto& [sizes, choice] : result.parts) {
    const Range range = Range::of(result.problem, sizes);
    json::value& part = parts.emplace_back(json::object{{"problem", to_string(range)}});
    add_choice(part.get_object(), choice, range.largest);
  }
  return object;
}

std::vector<Choice> choices_from(const json::value& result) {
  std::vector<Choice> choices{choice_from(result)};
  for (const auto& other : JsonFields(result).list("alternatives")) {
    choices.push_back(choice_from(other));
  }
  return choices;
}

std::vector<Stretch> parts_from(const json::value& result) {
  std::vector<Stretch> parts;
  for (const auto& part : JsonFields(result).list("parts"))
    parts.push_back({parse_range(JsonFields(part).text("problem")).box(), choice_from(part)});
  return parts;
}

}  // namespace clsweep
