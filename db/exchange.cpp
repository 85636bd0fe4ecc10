#include "db/exchange.hpp"

#include <fmt/chrono.h>

#include <sstream>

#include "db/set_aside.hpp"
#include "db/stored_ranges.hpp"

namespace clsweep {
namespace {

using sqlite::Access;

constexpr std::string_view format_name = "clsweep-export";
constexpr std::int64_t export_version = 1;

// One record a line, written as it is read, so that a large database needs little memory.
void write_line(std::ostream& out, std::int64_t& count, const std::string& record) {
  out << (count++ == 0 ? "\n" : ",\n") << record;
}

void write_record(std::ostream& out, std::int64_t& count, const json::object& record) {
  write_line(out, count, to_text(record));
}

void write_head(std::ostream& out) {
  out << fmt::format(R"({{"format":"{}","version":{})", format_name, export_version);
}

template <typename Record>
std::int64_t open_list(std::ostream& out, ExportList list, const std::vector<Record>& records) {
  std::int64_t count = 0;
  out << ",\"" << export_lists[list] << "\":[";
  for (const Record& record : records) write_record(out, count, to_json(record));
  return count;
}

template <typename Record>
void write_list(std::ostream& out, ExportList list, const std::vector<Record>& records) {
  open_list(out, list, records);
  out << "\n]";
}

StoredComparison comparison_from(const json::value& value) {
  const JsonFields fields(value);
  return {fields.text("first_target"),
          fields.text("second_target"),
          {fields.text("host"), fields.integer("at")},
          fields.text("document")};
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

json::object to_json(const StoredComparison& comparison) {
  // The document stays text, since its very bytes are a part of its identity.
  return {{"first_target", comparison.first_target},
          {"second_target", comparison.second_target},
          {"host", comparison.origin.host},
          {"at", comparison.origin.at},
          {"document", comparison.document}};
}

json::object to_json(const Counts& counts) {
  json::object object{
      {"targets", counts.targets}, {"trials", counts.trials}, {"winners", counts.winners}};
  if (counts.comparisons > 0) object["comparisons"] = counts.comparisons;
  if (counts.ranges > 0) object["ranges"] = counts.ranges;
  if (counts.set_aside > 0) object["set_aside"] = counts.set_aside;
  return object;
}

std::string to_string(const Counts& counts) {
  const auto if_any = [](std::int64_t count, std::string_view name) {
    return count > 0 ? fmt::format(", {} {}", count, name) : "";
  };
  return fmt::format("{} targets, {} trials{}{} and {} winners", counts.targets, counts.trials,
                     if_any(counts.comparisons, "comparisons"), if_any(counts.ranges, "ranges"),
                     counts.winners);
}

std::string export_text(const Export& contents, const json::object& more_fields) {
  std::ostringstream out;
  write_head(out);
  for (const auto& field : more_fields)
    out << ",\"" << field.key() << "\":" << to_text(field.value());
  write_list(out, ExportList::targets, contents.targets);
  write_list(out, ExportList::winners, contents.winners);
  write_list(out, ExportList::comparisons, contents.comparisons);
  write_list(out, ExportList::ranges, contents.ranges);
  write_list(out, ExportList::trials, contents.trials);
  out << "}\n";
  return std::move(out).str();
}

Counts export_json(const Store& store, const Filter& filter, std::ostream& out) {
  Counts counts;
  store.transaction(Access::read, [&] {
    auto comparisons = store.comparisons(filter);
    std::ranges::reverse(comparisons);
    auto targets = store.targets();
    std::erase_if(targets, [&](const Device& device) {
      return filter.target.value_or(device.target) != device.target &&
             std::ranges::none_of(comparisons, [&](const StoredComparison& c) {
               return c.first_target == device.target || c.second_target == device.target;
             });
    });
    write_head(out);
    const auto close_list = [&](ExportList list, std::int64_t& count) {
      each_set_aside(store, list, filter,
                     [&](const std::string& record) { write_line(out, count, record); });
      out << "\n]";
    };
    counts.targets = open_list(out, ExportList::targets, targets);
    close_list(ExportList::targets, counts.targets);
    counts.winners = open_list(out, ExportList::winners, store.winners(filter));
    close_list(ExportList::winners, counts.winners);
    counts.comparisons = open_list(out, ExportList::comparisons, comparisons);
    close_list(ExportList::comparisons, counts.comparisons);
    auto ranges = stored_ranges(store, filter);
    std::ranges::reverse(ranges);
    counts.ranges = open_list(out, ExportList::ranges, ranges);
    close_list(ExportList::ranges, counts.ranges);
    out << ",\"trials\":[";
    store.each_trial(filter,
                     [&](const Trial& trial) { write_record(out, counts.trials, to_json(trial)); });
    close_list(ExportList::trials, counts.trials);
    out << "}\n";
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

AnyRecord record_from(ExportList list, const json::value& value) {
  if (list == ExportList::targets) return device_from(value);
  if (list == ExportList::trials) return trial_from(value);
  if (list == ExportList::winners) return winner_from(value);
  if (list == ExportList::ranges) return stored_range_from(value);
  return comparison_from(value);
}

void require_export_format(const JsonFields& fields) {
  if (!fields.has("format") || fields.text("format") != format_name) {
    throw InputError(fmt::format("not an export of clsweep's: 'format' is not '{}'", format_name));
  }
  if (const auto version = fields.integer("version"); version < 1 || version > export_version) {
    throw InputError(
        fmt::format("it has version {}, and this clsweep reads 1 to {}; a newer export "
                    "needs a newer clsweep",
                    version, export_version));
  }
}

Export parse_export(std::string_view text) { return export_from(parse_json(text)); }

Export export_from(const json::value& document) {
  const JsonFields fields(document);
  require_export_format(fields);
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
  if (fields.has("comparisons")) {
    contents.comparisons = read_list<StoredComparison>(fields, "comparisons", comparison_from);
  }
  if (fields.has("ranges"))
    contents.ranges = read_list<StoredRange>(fields, "ranges", stored_range_from);
  return contents;
}

Counts merge(Store& into, const Export& from) {
  Counts changed;
  into.transaction(Access::write, [&] {
    changed = {merge_all(into, from.targets), merge_all(into, from.trials),
               merge_all(into, from.winners), merge_all(into, from.comparisons),
               merge_all(into, from.ranges)};
  });
  return changed;
}

}  // namespace clsweep
