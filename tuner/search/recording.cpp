#include <fmt/core.h>

#include "os/hash.hpp"
#include "tuner/search/replay.hpp"
#include "wire/json_stream.hpp"
#include "workloads/input_file.hpp"

namespace clsweep {
namespace {

constexpr std::size_t max_recording_bytes = std::size_t{1} << 30;

struct Sample {
  Config configuration;
  std::optional<double> time;
};

// Tuners write a failure as text, as null, or as an enormous number.
std::optional<double> time_in(const json::value* value) {
  constexpr double failure_mark = 1e19;
  if (value == nullptr || !value->is_number()) return std::nullopt;
  const auto time = value->to_number<double>();
  return time > 0 && time < failure_mark ? std::optional(time) : std::nullopt;
}

// Any other value gets a number by its hash, which is the same in every file.
int as_integer(const json::value& value) {
  if (value.is_bool()) return value.get_bool() ? 1 : 0;
  json::error_code inexact;
  const auto number = value.to_number<int>(inexact);
  constexpr int base = 1 << 30;
  return inexact ? base + std::stoi(hash_of(to_text(value)).substr(0, 7), nullptr, 16) : number;
}

// With all of its fields as parameters, while `names` is not known yet.
Sample kernel_tuner_sample(const json::value& entry, const std::vector<std::string>& names) {
  const JsonFields fields(entry);
  Sample sample{.time = time_in(entry.get_object().if_contains("time"))};
  for (const std::string& name : names) sample.configuration[name] = as_integer(fields.value(name));
  if (!names.empty()) return sample;
  for (const auto& field : entry.get_object())
    sample.configuration[field.key()] = as_integer(field.value());
  return sample;
}

Sample t4_sample(const json::value& result) {
  const JsonFields fields(result);
  const json::object* configuration = fields.value("configuration").if_object();
  if (configuration == nullptr) throw InputError("field 'configuration' must be an object");
  Sample sample;
  for (const auto& entry : *configuration)
    sample.configuration[entry.key()] = as_integer(entry.value());
  if (fields.has("invalidity") && fields.text("invalidity") != "correct") return sample;
  for (const auto& measurement : fields.list("measurements")) {
    if (JsonFields(measurement).text("name") != "time") continue;
    sample.time = time_in(measurement.get_object().if_contains("value"));
  }
  return sample;
}

std::vector<std::string> parameter_names(const json::value& list) {
  if (!list.is_array() || !std::ranges::all_of(list.get_array(), &json::value::is_string))
    throw InputError("field 'tune_params_keys' must be a list of names");
  std::vector<std::string> names;
  for (const auto& name : list.get_array()) names.emplace_back(name.get_string());
  return names;
}

std::vector<Sample> samples_in(JsonStream& stream) {
  std::vector<Sample> samples;
  std::vector<std::string> names;
  std::string format;
  try {
    stream.each_member([&](const std::string& key) {
      if (key == "tune_params_keys") {
        names = parameter_names(stream.value());
      } else if (key == "cache") {
        format = key;
        stream.each_member([&](const std::string&) {
          samples.push_back(kernel_tuner_sample(stream.value(), names));
        });
      } else if (key == "results") {
        format = key;
        stream.each_element([&] { samples.push_back(t4_sample(stream.value())); });
      } else {
        stream.skip();
      }
    });
    stream.finish();
  } catch (const JsonStream::CutOff&) {
    // Kernel Tuner closes its cache only when a run ends, and may be killed within an entry.
    if (format != "cache") throw;
  }
  if (format.empty())
    throw InputError("it has neither 'cache', as Kernel Tuner writes, nor 'results', as T4 has");
  if (format == "results") return samples;
  if (names.empty()) throw InputError("field 'tune_params_keys' is missing or empty");
  for (Sample& sample : samples) {
    std::erase_if(sample.configuration,
                  [&](const auto& field) { return std::ranges::count(names, field.first) == 0; });
  }
  return samples;
}

Recording recording_of(const std::vector<Sample>& samples) {
  constexpr std::size_t max_values = 1024;
  std::map<std::string, std::set<int>> values;
  for (const Sample& sample : samples) {
    for (const auto& [name, value] : sample.configuration) values[name].insert(value);
  }
  Recording recording;
  std::vector<Point> points;
  for (const Sample& sample : samples) {
    Point& point = points.emplace_back();
    for (auto& [name, seen] : values) {
      const auto given = sample.configuration.find(name);
      point.push_back(given == sample.configuration.end() ? 0 : given->second);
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
  InputFile file(path, max_recording_bytes);
  std::vector<Sample> samples;
  JsonStream::read(
      path.string(), [&] { return file.read(); },
      [&](JsonStream& stream) { samples = samples_in(stream); });
  try {
    return recording_of(samples);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", path.string(), error.what()));
  }
}

}  // namespace clsweep
