#include <fmt/core.h>

#include "os/hash.hpp"
#include "tuner/search/replay.hpp"
#include "wire/json.hpp"
#include "workloads/input_file.hpp"

namespace clsweep {
namespace {

constexpr std::size_t max_recording_bytes = std::size_t{1} << 30;

struct Sample {
  std::map<std::string, json::value> configuration;
  std::optional<double> time;
};

// Tuners write a failure as text, as null, or as an enormous number.
std::optional<double> time_in(const json::value* value) {
  constexpr double failure_mark = 1e19;
  if (value == nullptr || !value->is_number()) return std::nullopt;
  const auto time = value->to_number<double>();
  return time > 0 && time < failure_mark ? std::optional(time) : std::nullopt;
}

std::vector<Sample> kernel_tuner_samples(const JsonFields& file) {
  const json::object* cache = file.value("cache").if_object();
  if (cache == nullptr) throw InputError("field 'cache' must be an object");
  std::vector<Sample> samples;
  for (const auto& entry : *cache) {
    const JsonFields fields(entry.value());
    Sample& sample = samples.emplace_back();
    sample.time = time_in(entry.value().get_object().if_contains("time"));
    for (const auto& key : file.list("tune_params_keys")) {
      if (!key.is_string()) throw InputError("field 'tune_params_keys' must be a list of names");
      sample.configuration[std::string(key.get_string())] = fields.value(key.get_string());
    }
  }
  return samples;
}

std::vector<Sample> t4_samples(const JsonFields& file) {
  std::vector<Sample> samples;
  for (const auto& result : file.list("results")) {
    const JsonFields fields(result);
    const json::object* configuration = fields.value("configuration").if_object();
    if (configuration == nullptr) throw InputError("field 'configuration' must be an object");
    Sample& sample = samples.emplace_back();
    for (const auto& entry : *configuration) sample.configuration[entry.key()] = entry.value();
    if (fields.has("invalidity") && fields.text("invalidity") != "correct") continue;
    for (const auto& measurement : fields.list("measurements")) {
      if (JsonFields(measurement).text("name") != "time") continue;
      sample.time = time_in(measurement.get_object().if_contains("value"));
    }
  }
  return samples;
}

// Any other value gets a number by its hash, which is the same in every file.
int as_integer(const json::value& value) {
  if (value.is_bool()) return value.get_bool() ? 1 : 0;
  json::error_code inexact;
  const auto number = value.to_number<int>(inexact);
  constexpr int base = 1 << 30;
  return inexact ? base + std::stoi(hash_of(to_text(value)).substr(0, 7), nullptr, 16) : number;
}

Recording recording_of(const std::vector<Sample>& samples) {
  constexpr std::size_t max_values = 1024;
  std::map<std::string, std::set<int>> values;
  for (const Sample& sample : samples) {
    for (const auto& [name, value] : sample.configuration) values[name].insert(as_integer(value));
  }
  Recording recording;
  std::vector<Point> points;
  for (const Sample& sample : samples) {
    Point& point = points.emplace_back();
    for (auto& [name, seen] : values) {
      const auto given = sample.configuration.find(name);
      point.push_back(given == sample.configuration.end() ? 0 : as_integer(given->second));
      seen.insert(point.back());
    }
    recording.times[point] = sample.time;
  }
  for (const auto& [name, seen] : values) {
    if (seen.size() > max_values) {
      throw InputError(fmt::format("parameter '{}' has more than {} values", name, max_values));
    }
    recording.space.parameter(name, {seen.begin(), seen.end()});
  }
  recording.space.restrict_to(std::move(points));
  if (values.empty() || std::ranges::none_of(recording.times, [](const auto& entry) {
        return entry.second.has_value();
      })) {
    throw InputError("it holds no config with a measurement named 'time'");
  }
  return recording;
}

}  // namespace

Recording read_recording(const fs::path& path) {
  std::string text = read_input_file(path, max_recording_bytes);
  try {
    // Kernel Tuner leaves its cache unclosed after an interrupted run.
    if (const auto last = text.find_last_not_of(" \r\n");
        last != std::string::npos && text[last] == ',') {
      text.replace(last, 1, "}}");
    }
    const json::value document = parse_json(text);
    const JsonFields file(document);
    if (file.has("cache")) return recording_of(kernel_tuner_samples(file));
    if (file.has("results")) return recording_of(t4_samples(file));
    throw InputError("it has neither 'cache', as Kernel Tuner writes, nor 'results', as T4 has");
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", path.string(), error.what()));
  }
}

}  // namespace clsweep
