#include "db/schema.hpp"

#include <fmt/core.h>
#include <sqlite3.h>

#include <array>
#include <thread>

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
)sql"};

constexpr auto current_version = static_cast<std::int64_t>(migrations.size());

// Changing the journal mode does not wait for other processes, as other statements do.
void use_write_ahead_log(const sqlite::Connection& database) {
  for (int attempts_left = 500;; --attempts_left) {
    try {
      database.script("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL");
      return;
    } catch (const sqlite::Error& error) {
      if (error.code() != SQLITE_BUSY || attempts_left == 0) throw;
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
  }
}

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
  use_write_ahead_log(database);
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
