#include "db/exchange.hpp"

#include <fmt/chrono.h>

#include "wire/json.hpp"

namespace clsweep {
namespace {

using sqlite::Access;

constexpr std::string_view format_name = "clsweep-export";
constexpr std::int64_t export_version = 1;

// One record a line, written as it is read, so that a large database needs little memory.
void write_record(std::ostream& out, std::int64_t& count, const json::object& record) {
  out << (count++ == 0 ? "\n" : ",\n") << to_text(record);
}

std::string_view t4_invalidity(Outcome outcome) {
  switch (outcome) {
    case Outcome::ok:
      return "correct";
    case Outcome::build_failed:
      return "compile";
    case Outcome::wrong:
      return "correctness";
    case Outcome::slow:
    case Outcome::skipped:
    case Outcome::timeout:
      return "timeout";
    default:
      return "runtime";
  }
}

json::object t4_record(const Trial& trial) {
  json::object configuration = to_json(trial.subject.config);
  configuration["target"] = trial.subject.target;
  configuration["problem"] = trial.subject.problem;
  configuration["family"] = trial.subject.family;
  const bool timed = trial.outcome == Outcome::ok && trial.timing;
  const json::value time =
      timed ? json::value(trial.timing->time_us / 1000) : json::value(outcome_names[trial.outcome]);
  json::object times;
  if (timed) times["runtimes"] = json::array({time});
  json::array measurements;
  measurements.emplace_back(json::object{{"name", "time"}, {"value", time}, {"unit", "ms"}});
  return {{"timestamp", fmt::format("{:%F %T}+00:00", fmt::gmtime(trial.origin.at))},
          {"configuration", configuration},
          {"times", times},
          {"invalidity", t4_invalidity(trial.outcome)},
          {"correctness", timed ? 1 : 0},
          {"measurements", measurements},
          {"objectives", json::array({"time"})}};
}

template <typename Record>
std::vector<Record> read_list(const JsonFields& fields, std::string_view name,
                              const std::function<Record(const json::value&)>& read) {
  std::vector<Record> records;
  for (const auto& value : fields.list(name)) {
    try {
      records.push_back(read(value));
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}[{}]: {}", name, records.size(), error.what()));
    }
  }
  return records;
}

template <typename Record>
std::int64_t merge_all(Store& into, const std::vector<Record>& records) {
  return std::ranges::count_if(records, [&](const Record& record) { return into.merge(record); });
}

}  // namespace

Counts export_json(const Store& store, const Filter& filter, std::ostream& out) {
  Counts counts;
  store.transaction(Access::read, [&] {
    out << fmt::format(R"({{"format":"{}","version":{},"targets":[)", format_name, export_version);
    for (const Device& device : store.targets()) {
      if (filter.target.value_or(device.target) != device.target) continue;
      write_record(out, counts.targets, to_json(device));
    }
    out << "\n],\"winners\":[";
    for (const Winner& winner : store.winners(filter)) {
      write_record(out, counts.winners, to_json(winner));
    }
    out << "\n],\"trials\":[";
    store.each_trial(filter,
                     [&](const Trial& trial) { write_record(out, counts.trials, to_json(trial)); });
    out << "\n]}\n";
  });
  return counts;
}

Counts export_t4(const Store& store, const Filter& filter, std::ostream& out) {
  Counts counts;
  out << R"({"schema_version":"1.0.0","metadata":{"timeunit":"milliseconds"},"results":[)";
  store.each_trial(filter,
                   [&](const Trial& trial) { write_record(out, counts.trials, t4_record(trial)); });
  out << "\n]}\n";
  return counts;
}

Export parse_export(std::string_view text) {
  const json::value document = parse_json(text);
  const JsonFields fields(document);
  if (!fields.has("format") || fields.text("format") != format_name) {
    throw InputError(fmt::format("not an export of clsweep's: 'format' is not '{}'", format_name));
  }
  if (const auto version = fields.integer("version"); version < 1 || version > export_version) {
    throw InputError(
        fmt::format("it has version {}, and this clsweep reads 1 to {}; a newer export "
                    "needs a newer clsweep",
                    version, export_version));
  }
  Export contents{.targets = read_list<Device>(fields, "targets", device_from)};
  const auto of_listed_target = [&](auto record) {
    if (std::ranges::count(contents.targets, record.subject.target, &Device::target) == 0) {
      throw InputError(fmt::format("target '{}' is not among 'targets'", record.subject.target));
    }
    return record;
  };
  contents.trials = read_list<Trial>(
      fields, "trials", [&](const auto& value) { return of_listed_target(trial_from(value)); });
  contents.winners = read_list<Winner>(
      fields, "winners", [&](const auto& value) { return of_listed_target(winner_from(value)); });
  return contents;
}

Counts merge(Store& into, const Export& from) {
  Counts changed;
  into.transaction(Access::write, [&] {
    changed = {merge_all(into, from.targets), merge_all(into, from.trials),
               merge_all(into, from.winners)};
  });
  return changed;
}

Counts merge(Store& into, const Store& from) {
  Counts changed;
  into.transaction(Access::write, [&] {
    from.transaction(Access::read, [&] {
      changed.targets = merge_all(into, from.targets());
      from.each_trial({}, [&](const Trial& trial) { changed.trials += into.merge(trial) ? 1 : 0; });
      changed.winners = merge_all(into, from.winners({}));
    });
  });
  return changed;
}

}  // namespace clsweep
