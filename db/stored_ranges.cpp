#include "db/stored_ranges.hpp"

#include "db/misses.hpp"
#include "db/winner_index.hpp"
#include "kernels/notation.hpp"
#include "kernels/versions.hpp"

namespace clsweep {
namespace {

const std::string is_wanted_range =
    " (?1 IS NULL OR target = ?1) AND (?2 IS NULL OR range = ?2) AND (?3 IS NULL OR host = ?3) "
    "AND (?4 IS NULL OR at < ?4)";
// An earlier release's prune may have removed the target.
const std::string select_ranges = "SELECT record, rowid FROM ranges WHERE" + is_wanted_range +
                                  " AND target IN (SELECT target FROM targets)";

StoredRange range_in(const sqlite::Row& row) {
  return row.decoded(0,
                     [](const std::string& text) { return stored_range_from(parse_json(text)); });
}

Versions kernels_of(const StoredRange& range) {
  Versions versions;
  for (const StoredRange::Part& part : range.parts) versions[part.family] = part.family_hash;
  return versions;
}

// Of two releases, one may have a newer kernel for a family that both use.
bool are_of_one_release(const StoredRange& a, const StoredRange& b) {
  const Versions theirs = kernels_of(b);
  return std::ranges::all_of(kernels_of(a), [&](const auto& version) {
    return !theirs.contains(version.first) || theirs.at(version.first) == version.second;
  });
}

// By their rows.
std::map<std::int64_t, StoredRange> rivals_of(const Store& store, const StoredRange& range) {
  std::map<std::int64_t, StoredRange> rivals;
  if (!store.has_table("ranges")) return rivals;
  store.connection().query("SELECT record, rowid FROM ranges WHERE target = ? AND range = ?",
                           {range.target, range.range}, [&](const sqlite::Row& row) {
                             if (StoredRange held = range_in(row); are_of_one_release(held, range))
                               rivals.emplace(row.integer(1), std::move(held));
                           });
  return rivals;
}

void forget_covered_misses(Store& store, const StoredRange& stored) {
  const auto range = known_range(stored.range);
  if (!range) return;
  const Problem form = form_of(range->largest);
  std::vector<Box> covered;
  for (const StoredRange::Part& part : stored.parts) {
    if (const auto own = known_range(part.range)) covered.push_back(own->box());
  }
  for (const StoredMiss& miss : list_misses(store, stored.target, -1)) {
    const auto problem = known_problem(miss.problem);
    const auto holds_it = [&](const Box& box) { return box.holds(sizes_of(*problem)); };
    if (problem && form_of(*problem) == form && std::ranges::any_of(covered, holds_it))
      forget_miss(store, miss.target, miss.problem);
  }
}

}  // namespace

std::optional<Range> known_range(const std::string& text) try {
  return parse_range(text);
} catch (const InputError&) {
  return std::nullopt;
}

std::vector<StoredRange> stored_ranges(const Store& store, const Filter& filter) {
  std::vector<StoredRange> found;
  if (!store.has_table("ranges")) return found;
  store.connection().query(select_ranges + " ORDER BY at DESC, rowid DESC", filter.values(),
                           [&](const sqlite::Row& row) { found.push_back(range_in(row)); });
  return found;
}

std::optional<StoredRange> next_range(const Store& store, std::int64_t& position,
                                      const Filter& filter) {
  std::optional<StoredRange> found;
  if (!store.has_table("ranges")) return found;
  sqlite::Values values = filter.values();
  values.emplace_back(position);
  store.connection().query(select_ranges + " AND rowid > ?5 ORDER BY rowid LIMIT 1", values,
                           [&](const sqlite::Row& row) {
                             found = range_in(row);
                             position = row.integer(1);
                           });
  return found;
}

void save_range(Store& store, const StoredRange& range) {
  const sqlite::Connection& database = store.connection();
  store.transaction(sqlite::Access::write, [&] {
    database.script(
        "CREATE TABLE IF NOT EXISTS ranges (target TEXT NOT NULL, range TEXT NOT NULL, "
        "host TEXT NOT NULL, at INTEGER NOT NULL, record TEXT NOT NULL);"
        "CREATE INDEX IF NOT EXISTS ranges_by_name ON ranges (target, range)");
    for (const auto& rival : rivals_of(store, range))
      database.execute("DELETE FROM ranges WHERE rowid = ?", {rival.first});
    database.execute(
        "INSERT INTO ranges VALUES (?,?, ?,?, ?)",
        {range.target, range.range, range.origin.host, range.origin.at, to_text(to_json(range))});
    store.note_change_of(range.target);
    forget_covered_misses(store, range);
  });
}

bool Store::merge(const StoredRange& range) {
  // By their text where the times are equal, so that all machines end with the same one.
  const auto age = [](const StoredRange& one) {
    return std::pair(one.origin.at, to_text(to_json(one)));
  };
  for (const auto& rival : rivals_of(*this, range)) {
    if (age(rival.second) >= age(range)) return false;
  }
  save_range(*this, range);
  return true;
}

std::int64_t prune_ranges(Store& store, const Filter& filter) {
  if (!store.has_table("ranges")) return 0;
  for (const StoredRange& range : stored_ranges(store, filter)) store.note_change_of(range.target);
  return store.connection().execute("DELETE FROM ranges WHERE" + is_wanted_range, filter.values());
}

}  // namespace clsweep
