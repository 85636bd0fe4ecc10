#include "db/set_aside.hpp"

namespace clsweep {
namespace {

// A null stands for what the record or the filter does not have.
const std::string meets_filter =
    "(?1 IS NULL OR target = ?1) AND (?2 IS NULL OR problem = ?2) AND (?3 IS NULL OR host = ?3) "
    "AND (?4 IS NULL OR at < ?4)";

sqlite::Values filter_values(const Device& device) {
  return {device.target, nullptr, nullptr, nullptr};
}

sqlite::Values filter_values(const StoredComparison& comparison) {
  return {comparison.first_target, nullptr, comparison.origin.host, comparison.origin.at};
}

sqlite::Values filter_values(const StoredRange& range) {
  return {range.target, range.range, range.origin.host, range.origin.at};
}

sqlite::Values filter_values(const auto& record) {
  return {record.subject.target, record.subject.problem, record.origin.host, record.origin.at};
}

}  // namespace

void set_aside(Store& store, const AnyRecord& record) {
  store.connection().execute(
      "CREATE TABLE IF NOT EXISTS set_aside (target TEXT NOT NULL, problem TEXT, host TEXT, "
      "at INTEGER, list TEXT NOT NULL, record TEXT NOT NULL, PRIMARY KEY (list, record)) "
      "WITHOUT ROWID",
      {});
  auto values = std::visit([](const auto& one) { return filter_values(one); }, record);
  values.emplace_back(std::string(export_lists[list_of(record)]));
  values.emplace_back(std::visit([](const auto& one) { return to_text(to_json(one)); }, record));
  store.connection().execute("INSERT OR IGNORE INTO set_aside VALUES (?,?,?,?, ?,?)", values);
}

void each_set_aside(const Store& store, ExportList list, const Filter& filter,
                    const std::function<void(const std::string&)>& visit) {
  if (!store.has_table("set_aside")) return;
  auto values = (list == ExportList::targets ? Filter{filter.target} : filter).values();
  values.emplace_back(std::string(export_lists[list]));
  // An export must describe each record's target, and pruning may have removed it.
  store.connection().query(
      "SELECT target, record FROM set_aside WHERE list = ?5 AND " + meets_filter +
          " AND (list = 'comparisons' OR target IN (SELECT target FROM targets "
          "UNION SELECT target FROM set_aside WHERE list = 'targets'))",
      values, [&](const sqlite::Row& row) {
        visit(row.decoded(1, [&](const std::string& text) {
          record_from(list, parse_json(text));
          return text;
        }));
      });
}

void prune_set_aside(Store& store, const Filter& filter) {
  if (!store.has_table("set_aside")) return;
  store.connection().execute("DELETE FROM set_aside WHERE " + meets_filter, filter.values());
}

}  // namespace clsweep
