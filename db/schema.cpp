#include "db/schema.hpp"

#include <fmt/core.h>
#include <sqlite3.h>

#include <array>

#include "os/error.hpp"

namespace clsweep {
namespace {

constexpr std::int64_t application_id = 0x636c7377;  // "clsw"

// Step N takes format N to N + 1. A released step never changes.
constexpr std::array migrations{R"sql(
  CREATE TABLE targets (target TEXT PRIMARY KEY, description TEXT NOT NULL) WITHOUT ROWID;

  CREATE TABLE trials (
    target TEXT NOT NULL, problem TEXT NOT NULL, family TEXT NOT NULL, family_hash TEXT NOT NULL,
    config TEXT NOT NULL, host TEXT NOT NULL, at INTEGER NOT NULL,
    time_us REAL, spread REAL, timer TEXT,
    outcome TEXT NOT NULL, checked INTEGER NOT NULL, attempts INTEGER NOT NULL,
    message TEXT NOT NULL,
    PRIMARY KEY (target, problem, family, family_hash, config)
  ) WITHOUT ROWID;
  CREATE INDEX unsuccessful_trials ON trials (target, family, family_hash, config)
    WHERE outcome <> 'ok';

  CREATE TABLE winners (
    target TEXT NOT NULL, problem TEXT NOT NULL, family TEXT NOT NULL, family_hash TEXT NOT NULL,
    config TEXT NOT NULL, host TEXT NOT NULL, at INTEGER NOT NULL,
    time_us REAL NOT NULL, spread REAL NOT NULL, timer TEXT NOT NULL,
    kind TEXT NOT NULL, general INTEGER NOT NULL,
    PRIMARY KEY (target, problem, family, family_hash)
  ) WITHOUT ROWID;
)sql",
                                R"sql(
  CREATE TABLE comparisons (
    first_target TEXT NOT NULL, second_target TEXT NOT NULL, host TEXT NOT NULL,
    at INTEGER NOT NULL, hash TEXT NOT NULL, document TEXT NOT NULL,
    UNIQUE (first_target, second_target, host, at, hash)
  );

  CREATE TABLE jobs (
    id INTEGER PRIMARY KEY AUTOINCREMENT, state TEXT NOT NULL, message TEXT NOT NULL DEFAULT '',
    created_at INTEGER NOT NULL, started_at INTEGER, finished_at INTEGER,
    seconds REAL NOT NULL DEFAULT 0, evaluated INTEGER NOT NULL DEFAULT 0,
    failed INTEGER NOT NULL DEFAULT 0, speed_up REAL NOT NULL DEFAULT 1,
    device TEXT NOT NULL, target TEXT NOT NULL, hardware TEXT NOT NULL, for_miss INTEGER NOT NULL,
    budget REAL NOT NULL, evaluations INTEGER, title TEXT NOT NULL,
    families TEXT NOT NULL, problems TEXT NOT NULL, results TEXT NOT NULL DEFAULT '[]'
  );
  CREATE INDEX jobs_by_state ON jobs (state);

  CREATE TABLE misses (
    target TEXT NOT NULL, problem TEXT NOT NULL, calls INTEGER NOT NULL, flops REAL NOT NULL,
    first_at INTEGER NOT NULL, last_at INTEGER NOT NULL,
    claims INTEGER NOT NULL DEFAULT 0, claimed_until INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (target, problem)
  ) WITHOUT ROWID;

  -- Slow trials are many, and are no failures.
  DROP INDEX unsuccessful_trials;
  CREATE INDEX unsuccessful_trials ON trials (target, family, family_hash, config)
    WHERE outcome NOT IN ('ok', 'slow', 'skipped') AND (outcome <> 'started' OR attempts > 1);

  -- When each problem's winners last changed, so that what is kept in memory can follow. The
  -- problem '' stands for the target itself and its failures.
  CREATE TABLE changes (
    revision INTEGER PRIMARY KEY AUTOINCREMENT, target TEXT NOT NULL, problem TEXT NOT NULL,
    UNIQUE (target, problem)
  );
  CREATE TRIGGER winner_added AFTER INSERT ON winners BEGIN
    REPLACE INTO changes VALUES (NULL, new.target, new.problem);
    DELETE FROM misses WHERE target = new.target AND problem = new.problem;
  END;
  CREATE TRIGGER winner_edited AFTER UPDATE ON winners BEGIN
    REPLACE INTO changes VALUES (NULL, old.target, old.problem), (NULL, new.target, new.problem);
  END;
  CREATE TRIGGER winner_removed AFTER DELETE ON winners BEGIN
    REPLACE INTO changes VALUES (NULL, old.target, old.problem);
  END;
  CREATE TRIGGER failure_added_or_replaced BEFORE INSERT ON trials
    WHEN new.outcome NOT IN ('ok', 'slow', 'skipped', 'started') OR new.attempts > 1 OR EXISTS (
      SELECT 1 FROM trials WHERE target = new.target AND problem = new.problem
        AND family = new.family AND family_hash = new.family_hash AND config = new.config
        AND (outcome NOT IN ('ok', 'slow', 'skipped', 'started') OR attempts > 1)) BEGIN
    REPLACE INTO changes VALUES (NULL, new.target, '');
  END;
  CREATE TRIGGER failure_removed AFTER DELETE ON trials
    WHEN old.outcome NOT IN ('ok', 'slow', 'skipped', 'started') OR old.attempts > 1 BEGIN
    REPLACE INTO changes VALUES (NULL, old.target, '');
  END;
  CREATE TRIGGER target_removed AFTER DELETE ON targets BEGIN
    REPLACE INTO changes VALUES (NULL, old.target, '');
  END;
)sql"};

constexpr auto current_version = static_cast<std::int64_t>(migrations.size());

}  // namespace

std::int64_t format_version(const sqlite::Connection& database, const std::filesystem::path& path) {
  std::int64_t owner = -1;
  std::int64_t version = 0;
  bool empty = false;
  try {
    database.query(
        "SELECT *, (SELECT count(*) FROM sqlite_master) "
        "FROM pragma_application_id, pragma_user_version",
        {}, [&](const sqlite::Row& row) {
          owner = row.integer(0);
          version = row.integer(1);
          empty = owner == 0 && version == 0 && row.integer(2) == 0;
        });
  } catch (const sqlite::Error& error) {
    if (error.code() == SQLITE_CORRUPT) throw InputError(error.what());
    if (error.code() != SQLITE_NOTADB) throw;
  }
  // SQLite takes a file of one byte for an empty one.
  if (std::error_code in_memory; empty && std::filesystem::file_size(path, in_memory) != 1)
    return 0;
  if (owner != application_id || version < 1) {
    throw InputError(fmt::format("{} is not a clsweep database", path.string()));
  }
  if (version > current_version) {
    throw InputError(fmt::format(
        "{} has format {}, which is newer than this clsweep's format {}; upgrade clsweep",
        path.string(), version, current_version));
  }
  return version;
}

void migrate(const sqlite::Connection& database, const std::filesystem::path& path) {
  const std::int64_t found = format_version(database, path);
  database.script("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL");
  if (found == current_version) return;
  database.transaction(sqlite::Access::write, [&] {
    // Another process may have done it meanwhile.
    for (auto version = format_version(database, path); version < current_version; ++version) {
      database.script(migrations.at(static_cast<std::size_t>(version)));
    }
    database.script(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}",
                                application_id, current_version));
  });
}

}  // namespace clsweep
