#include "db/store.hpp"

#include <fmt/core.h>

#include "db/findings.hpp"
#include "db/former_targets.hpp"
#include "db/misses.hpp"
#include "db/set_aside.hpp"
#include "db/stored_ranges.hpp"
#include "db/vetting.hpp"
#include "kernels/notation.hpp"
#include "os/clock.hpp"
#include "os/hash.hpp"
#include "os/system.hpp"
#include "wire/json.hpp"

namespace clsweep {
namespace {

using sqlite::Access;
using sqlite::Row;
using sqlite::Values;

const std::string is_subject =
    " target = ?1 AND problem = ?2 AND family = ?3 AND family_hash = ?4 AND config = ?5";
// It repeats the condition of each format's index of failures, or SQLite would not use that.
const std::string is_failed =
    " outcome <> 'ok' AND outcome NOT IN ('ok', 'slow', 'skipped') "
    "AND (outcome <> 'started' OR attempts > 1)";
const std::string failures_of_family = "SELECT * FROM trials INDEXED BY unsuccessful_trials WHERE" +
                                       is_failed + " AND target = ? AND family = ?";
const std::string insert_trial = "REPLACE INTO trials SELECT ?,?,?,?,?, ?,?, ?,?,?, ?,?,?,?";
const std::string insert_winner = "REPLACE INTO winners SELECT ?,?,?,?,?, ?,?, ?,?,?, ?,?";

Values values_of(const Subject& subject) {
  return {subject.target, subject.problem, subject.family, subject.family_hash,
          to_text(to_json(subject.config))};
}

// The ten columns that trials and winners share, then their own.
Values values_of(const Subject& subject, const Origin& origin, const std::optional<Timing>& timing,
                 const Values& own) {
  Values values = values_of(subject);
  values.insert(values.end(), {origin.host, origin.at});
  if (timing) values.insert(values.end(), {timing->time_us, timing->spread, timing->timer});
  values.resize(10, nullptr);
  values.insert(values.end(), own.begin(), own.end());
  return values;
}

Values values_of(const Trial& trial) {
  return values_of(trial.subject, trial.origin, trial.timing,
                   {std::string(outcome_names[trial.outcome]), std::int64_t{trial.checked ? 1 : 0},
                    trial.attempts, trial.message});
}

Values values_of(const Winner& winner) {
  return values_of(winner.subject, winner.origin, winner.timing,
                   {winner.kind, std::int64_t{winner.general ? 1 : 0}});
}

Subject subject_in(const Row& row) {
  return {row.text(0), row.text(1), row.text(2), row.text(3), config_in(row, 4)};
}

Device device_in(const Row& row) {
  return row.decoded(1, [](const std::string& text) { return device_from(parse_json(text)); });
}

Origin origin_in(const Row& row) { return {row.text(5), row.integer(6)}; }
Timing timing_in(const Row& row) { return {row.real(7), row.real(8), row.text(9)}; }

Trial trial_in(const Row& row) {
  return {.subject = subject_in(row),
          .outcome = outcome_names.find(row.text(10)).value_or(Outcome::crashed),
          .timing = row.is_null(7) ? std::nullopt : std::optional(timing_in(row)),
          .checked = row.integer(11) != 0,
          .attempts = row.integer(12),
          .message = row.text(13),
          .origin = origin_in(row)};
}

StoredComparison comparison_in(const Row& row) {
  return {row.text(0), row.text(1), {row.text(2), row.integer(3)}, row.text(5)};
}

enum class Table : std::uint8_t { trials, winners, comparisons, misses };

struct Condition {
  std::string sql = "1";
  Values values;

  void add(std::string_view test, const auto& value) {
    if (!value) return;
    sql += fmt::format(" AND {}", test);
    values.emplace_back(*value);
  }
};

Condition condition_of(const Filter& filter, Table table) {
  Condition condition;
  const bool compared = table == Table::comparisons;
  condition.add(compared ? "? IN (first_target, second_target)" : "target = ?", filter.target);
  condition.add(compared ? "? IS NULL" : "problem = ?", filter.problem);
  condition.add(table == Table::misses ? "? IS NULL" : "host = ?", filter.host);
  condition.add(table == Table::misses ? "last_at < ?" : "at < ?", filter.before);
  if (table == Table::trials && filter.only_failed_trials)
    condition.sql +=
        " AND" + is_failed + " AND outcome NOT IN ('started', 'timeout', 'out_of_memory')";
  return condition;
}

// The rows that follow `last` by their keys.
Condition page_of(const Filter& filter, Table table, const Subject& last, std::int64_t limit) {
  Condition page = condition_of(filter, table);
  std::string key = "target, problem, family, family_hash";
  Values start = values_of(last);
  if (table == Table::trials) {
    key += ", config";
  } else {
    start.pop_back();
  }
  // SQLite seeks to the start only if the columns that are fixed are left out of the comparison.
  for (const auto* fixed : {&filter.target, &filter.problem}) {
    if (!*fixed) break;
    key.erase(0, key.find(' ') + 1);
    start.erase(start.begin());
  }
  const std::string places = std::string("?,?,?,?,?").substr(0, 2 * start.size() - 1);
  page.sql += fmt::format(" AND ({0}) > ({1}) ORDER BY {0} LIMIT ?", key, places);
  page.values.insert(page.values.end(), start.begin(), start.end());
  page.values.emplace_back(limit);
  return page;
}

}  // namespace

Values Filter::values() const {
  const auto value = [](const auto& given) {
    return given ? sqlite::Value(*given) : sqlite::Value(nullptr);
  };
  return {value(target), value(problem), value(host), value(before)};
}

Counts& Counts::operator+=(const Counts& more) {
  return *this = {targets + more.targets,         trials + more.trials, winners + more.winners,
                  comparisons + more.comparisons, ranges + more.ranges, set_aside + more.set_aside};
}

Config config_in(const Row& row, int column) {
  return row.decoded(column, [](const std::string& text) { return config_from(parse_json(text)); });
}

Origin here_and_now() { return {printable(os::host_name()), unix_time()}; }

void Store::transaction(Access access, const std::function<void()>& work) const {
  try {
    database_.transaction(access, work);
  } catch (...) {
    if (access == Access::write) index_.reset();  // It may have seen what was undone.
    throw;
  }
}

void Store::flush_each_commit(bool flush) {
  database_.script(flush ? "PRAGMA synchronous = FULL" : "PRAGMA synchronous = NORMAL");
}

std::vector<Device> Store::targets() const {
  std::vector<Device> devices;
  database_.query("SELECT * FROM targets", {},
                  [&](const Row& row) { devices.push_back(device_in(row)); });
  return devices;
}

std::optional<Device> Store::find_target(const std::string& target) const {
  std::optional<Device> device;
  database_.query("SELECT * FROM targets WHERE target = ?", {target},
                  [&](const Row& row) { device = device_in(row); });
  return device;
}

bool Store::has_format(std::int64_t version) const {
  return database_.integer("PRAGMA user_version") >= version;
}

bool Store::has_table(const std::string& name) const {
  return database_.integer("SELECT 1 FROM sqlite_master WHERE name = ?", {name}) != 0;
}

void Store::note_change_of(const std::string& target) {
  database_.execute("REPLACE INTO changes VALUES (NULL, ?, '')", {target});
}

std::vector<Trial> Store::trials_where(const std::string& condition, const Values& values) const {
  std::vector<Trial> trials;
  database_.query("SELECT * FROM trials WHERE " + condition, values,
                  [&](const Row& row) { trials.push_back(trial_in(row)); });
  return trials;
}

std::optional<Trial> Store::find_trial(const Subject& subject) const {
  auto found = trials_where(is_subject, values_of(subject));
  if (found.empty()) return std::nullopt;
  return std::move(found.front());
}

void Store::each_trial(const Filter& filter, const std::function<void(const Trial&)>& visit) const {
  const auto [condition, values] = condition_of(filter, Table::trials);
  database_.query("SELECT * FROM trials WHERE " + condition, values,
                  [&](const Row& row) { visit(trial_in(row)); });
}

std::vector<Trial> Store::best_trials(const std::string& target, const std::string& problem,
                                      std::int64_t limit) const {
  return trials_where("target = ? AND problem = ? AND outcome = 'ok' ORDER BY time_us LIMIT ?",
                      {target, problem, limit});
}

std::vector<Trial> Store::unsuccessful_trials(const std::string& target, const std::string& problem,
                                              std::int64_t limit) const {
  return trials_where(
      "target = ? AND problem = ? AND outcome <> 'ok' ORDER BY outcome = 'slow', at DESC LIMIT ?",
      {target, problem, limit});
}

bool Store::has_failed(const Subject& subject) const {
  return std::ranges::any_of(failures_of(subject, subject.config), [&](const Trial& trial) {
    return reach_of(trial) >=
           (trial.subject.problem == subject.problem ? Reach::program : Reach::config);
  });
}

std::vector<Subject> Store::versions_with_failures(const std::string& target,
                                                   const std::string& family) const {
  static const std::string next =
      failures_of_family + " AND family_hash > ? ORDER BY family_hash LIMIT 1";
  std::vector<Subject> versions;
  for (std::size_t asked = 0; asked == versions.size(); ++asked) {
    database_.query(next, {target, family, asked == 0 ? "" : versions.back().family_hash},
                    [&](const Row& row) { versions.push_back(subject_in(row)); });
  }
  return versions;
}

std::vector<Trial> Store::failures_of(const Subject& version,
                                      const std::optional<Config>& config) const {
  static const std::string of_all = failures_of_family + " AND family_hash = ?";
  static const std::string of_one = of_all + " AND config = ?";
  Values values{version.target, version.family, version.family_hash};
  if (config) values.emplace_back(to_text(to_json(*config)));
  std::vector<Trial> trials;
  database_.query(config ? of_one : of_all, values,
                  [&](const Row& row) { trials.push_back(trial_in(row)); });
  return trials;
}

std::vector<Winner> Store::winners_where(const std::string& condition, const Values& values) const {
  std::vector<Winner> found;
  database_.query("SELECT * FROM winners WHERE " + condition, values, [&](const Row& row) {
    found.push_back(
        {subject_in(row), row.text(10), timing_in(row), row.integer(11) != 0, origin_in(row)});
  });
  return found;
}

std::vector<Winner> Store::winners(const Filter& filter) const {
  const auto [condition, values] = condition_of(filter, Table::winners);
  return winners_where(condition + " ORDER BY target, problem, time_us", values);
}

std::vector<Winner> Store::former_winners(const std::string& target,
                                          const std::string& problem) const {
  std::vector<Winner> found;
  for (Trial& trial :
       trials_where("target = ? AND problem = ? AND message = ? AND time_us > 0 ORDER BY time_us",
                    {target, problem, std::string(former_winner_mark)})) {
    found.push_back({.subject = std::move(trial.subject),
                     .timing = trial.timing.value(),
                     .origin = std::move(trial.origin)});
  }
  return found;
}

std::vector<StoredComparison> Store::comparisons(const Filter& filter) const {
  std::vector<StoredComparison> found;
  if (!has_format(2)) return found;
  const auto [condition, values] = condition_of(filter, Table::comparisons);
  database_.query("SELECT * FROM comparisons WHERE " + condition + " ORDER BY at DESC, rowid DESC",
                  values, [&](const Row& row) { found.push_back(comparison_in(row)); });
  return found;
}

std::vector<Trial> Store::trials_after(const Subject& last, const Filter& filter,
                                       std::int64_t limit) const {
  const auto [condition, values] = page_of(filter, Table::trials, last, limit);
  return trials_where(condition, values);
}

std::vector<Winner> Store::winners_after(const Subject& last, const Filter& filter,
                                         std::int64_t limit) const {
  const auto [condition, values] = page_of(filter, Table::winners, last, limit);
  return winners_where(condition, values);
}

std::optional<StoredComparison> Store::next_comparison(std::int64_t& position,
                                                       const Filter& filter) const {
  std::optional<StoredComparison> found;
  if (!has_format(2)) return found;
  Condition condition = condition_of(filter, Table::comparisons);
  condition.add("rowid > ? ORDER BY rowid LIMIT 1", std::optional(position));
  database_.query("SELECT *, rowid FROM comparisons WHERE " + condition.sql, condition.values,
                  [&](const Row& row) {
                    found = comparison_in(row);
                    position = row.integer(6);
                  });
  return found;
}

void Store::record(const Trial& trial) {
  transaction(Access::write, [&] {
    const auto known = find_trial(trial.subject);
    if (known && weight_of(*known) > weight_of(trial)) return;
    if (known && known->message == former_winner_mark && !is_failure(trial.outcome)) return;
    save(trial);
    if (reach_of(trial) >= Reach::program) forget_winner(trial.subject);
  });
}

void Store::save(const Trial& trial) { database_.execute(insert_trial, values_of(trial)); }

void Store::save(const Winner& winner) {
  database_.execute(insert_winner, values_of(winner));
  // A trigger removes its own problem's miss.
  const Subject& subject = winner.subject;
  if (const std::string plain = without_key_const(subject.problem); plain != subject.problem)
    forget_miss(*this, subject.target, plain);
}

void Store::keep_as_former(const Winner& winner) {
  auto trial = find_trial(winner.subject);
  if (trial && reach_of(*trial) >= Reach::program) return;
  if (!trial || trial->outcome != Outcome::ok)
    trial = {winner.subject, Outcome::ok, winner.timing, true, 1, "", winner.origin};
  trial->message = former_winner_mark;
  save(*trial);
}

void Store::reinstate_former(const Subject& like, const std::string& kind) {
  if (versions_with_failures(like.target, like.family).empty()) return;
  const auto stands = [&](const Winner& winner) {
    return winner.subject.family == like.family && winner.subject.family_hash == like.family_hash &&
           !has_failed(winner.subject);
  };
  if (std::ranges::any_of(winners({like.target, like.problem}), stands)) return;
  for (Winner& former : former_winners(like.target, like.problem)) {
    if (!stands(former)) continue;
    former.kind = kind;
    return save(former);
  }
}

void Store::forget_trial(const Subject& subject) {
  database_.execute("DELETE FROM trials WHERE" + is_subject, values_of(subject));
}

void Store::forget_winner(const Subject& subject) {
  database_.execute("DELETE FROM winners WHERE" + is_subject, values_of(subject));
}

bool Store::merge(const Device& device) {
  // An id and a place mean nothing on another machine.
  Device model = device;
  model.id = model.target;
  model.hardware.clear();
  model.location.clear();
  bool is_new = false;
  transaction(Access::write, [&] {
    is_new = database_.execute("INSERT OR IGNORE INTO targets VALUES (?, ?)",
                               {model.target, to_text(to_json(model))}) > 0;
    if (is_new) copy_from_former_targets(*this, model);
  });
  if (is_new) return true;
  if (device.probed == Probed()) return false;
  // The first probes stay, so that defaults do not follow a machine's moods.
  Device known = find_target(device.target).value();
  if (known.probed != Probed()) return false;
  known.probed = device.probed;
  database_.execute("UPDATE targets SET description = ? WHERE target = ?",
                    {to_text(to_json(known)), known.target});
  note_change_of(known.target);
  return true;
}

bool Store::merge(const Trial& trial) {
  static const std::string insert_new =
      insert_trial + " WHERE NOT EXISTS (SELECT 1 FROM trials WHERE" + is_subject + ")";
  if (database_.execute(insert_new, values_of(trial)) == 0) {
    const Trial known = find_trial(trial.subject).value();
    if (std::pair(weight_of(known), known.origin.at) >=
        std::pair(weight_of(trial), trial.origin.at))
      return false;
    if (known.message == former_winner_mark && !is_failure(trial.outcome)) return false;
    save(trial);
  }
  // Or it would keep out the slower config that took its place elsewhere.
  if (reach_of(trial) >= Reach::program) forget_winner(trial.subject);
  return true;
}

bool Store::merge(const Winner& winner) {
  const bool failed = has_failed(winner.subject);
  if (const auto own = failed ? find_trial(winner.subject) : std::nullopt;
      own && reach_of(*own) >= Reach::program)
    return false;
  reinstate_former(winner.subject, winner.kind);
  Values key = values_of(winner.subject);
  key.pop_back();
  for (const Winner& held :
       winners_where("target = ? AND problem = ? AND family = ? AND family_hash = ?", key)) {
    if (failed)
      return false;  // It failed at another size, so it may be kept but must displace none.
    const bool same_config = held.subject.config == winner.subject.config;
    if (std::pair(winner.timing.time_us, !winner.general) <
        std::pair(held.timing.time_us, !held.general)) {
      if (!same_config) keep_as_former(held);
    } else if (same_config && held.timing.time_us == winner.timing.time_us) {
      return false;
    } else if (!has_failed(held.subject)) {
      // Earlier releases stored whatever they imported, and it may have any time.
      const auto device = find_target(winner.subject.target);
      if (!device || is_sound(held, *device) || !is_sound(winner, *device)) return false;
      set_aside(*this, held);
    }
  }
  save(winner);
  return true;
}

bool Store::merge(const StoredComparison& comparison) {
  const auto& [first, second, origin, document] = comparison;
  return database_.execute("INSERT OR IGNORE INTO comparisons VALUES (?,?, ?,?, ?,?)",
                           {first, second, origin.host, origin.at, hash_of(document), document}) >
         0;
}

Counts Store::prune(const Filter& filter) {
  const auto remove = [&](const std::string& name, Table table) {
    const auto [condition, values] = condition_of(filter, table);
    return database_.execute("DELETE FROM " + name + " WHERE " + condition, values);
  };
  Counts removed;
  transaction(Access::write, [&] {
    removed.trials = remove("trials", Table::trials);
    removed.winners = remove("winners", Table::winners);
    removed.comparisons = remove("comparisons", Table::comparisons);
    remove("misses", Table::misses);
    removed.ranges = prune_ranges(*this, filter);
    prune_set_aside(*this, filter);
    const std::string has_no_range =
        has_table("ranges") ? "NOT EXISTS (SELECT 1 FROM ranges WHERE target = targets.target)"
                            : "1";
    removed.targets = database_.execute(
        "DELETE FROM targets WHERE " + has_no_range +
            " AND NOT EXISTS (SELECT 1 FROM trials WHERE target = targets.target) "
            "AND NOT EXISTS (SELECT 1 FROM winners WHERE target = targets.target) "
            "AND NOT EXISTS (SELECT 1 FROM misses WHERE target = targets.target) "
            "AND NOT EXISTS (SELECT 1 FROM comparisons WHERE target IN (first_target, "
            "second_target))",
        {});
  });
  return removed;
}

}  // namespace clsweep
