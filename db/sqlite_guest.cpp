// How a guest reads: a process that must make no file beside the database.
//
// SQLite reads a database through its -wal and -shm files, and makes them if they are missing. Made
// by another user, they lock the owner out, and on a full disk they cannot be made. But with no log
// the main file is complete. So a guest reads that alone while it rests, and looks for a writer's
// log before each transaction.
#include <fmt/core.h>
#include <sqlite3.h>

#include "db/sqlite.hpp"
#include "db/waiting.hpp"
#include "os/system.hpp"

namespace clsweep::sqlite {
namespace {

// While this lock is held, no writer can remove the log, or empty it into the file as it closes.
int set_shared_lock(sqlite3* handle, bool held) {
  sqlite3_file* file = nullptr;
  sqlite3_file_control(handle, "main", SQLITE_FCNTL_FILE_POINTER, static_cast<void*>(&file));
  return held ? file->pMethods->xLock(file, SQLITE_LOCK_SHARED)
              : file->pMethods->xUnlock(file, SQLITE_LOCK_NONE);
}

bool has_log(const fs::path& database) {
  std::error_code missing;
  const auto bytes = fs::file_size(fs::path(database) += "-wal", missing);
  return !missing && (bytes > 0 || fs::exists(fs::path(database) += "-shm", missing));
}

fs::file_time_type last_written(const fs::path& database) {
  std::error_code removed;
  return fs::last_write_time(database, removed);
}

}  // namespace

void Connection::open_for_reading() {
  bool no_room = false;
  if (!os::belongs_to_another(file_) && os::can_write(file_) &&
      os::can_write(file_.parent_path())) {
    open(SQLITE_OPEN_READONLY);
    const int code = touch() & 0xff;
    no_room = code == SQLITE_IOERR || code == SQLITE_FULL || code == SQLITE_CANTOPEN;
    if (!no_room) return;
  }
  // All connections of a process share the -shm file's mode, so one that may write keeps that open.
  guest_options_ = no_room || !os::can_write(file_) ? "readonly_shm=1" : "";
  open_resting();
}

Connection Connection::as_guest(const fs::path& path) {
  Connection guest(path.string());
  guest.file_ = fs::weakly_canonical(fs::absolute(path));
  guest.guest_options_ = os::can_write(guest.file_) ? "" : "readonly_shm=1";
  guest.open_resting();
  return guest;
}

void Connection::open_resting() const {
  const auto written = last_written(file_);
  open(SQLITE_OPEN_READONLY, "immutable=1");
  resting_since_ = written;
}

int Connection::touch() const {
  return when_unlocked(name_, [&] {
    return sqlite3_exec(handle_.get(), "PRAGMA schema_version", nullptr, nullptr, nullptr);
  });
}

void Connection::follow_writers() const {
  const auto lock = [&] {
    check(when_unlocked(name_, [&] { return set_shared_lock(handle_.get(), true); }));
  };
  lock();
  if (has_moved()) return;
  const auto locked = handle_;  // until its successor has a lock of its own
  if (has_log(file_)) {
    open(SQLITE_OPEN_READONLY, guest_options_);
    resting_since_.reset();
    check(touch());
  } else if (last_written(file_) != resting_since_) {
    open_resting();
    lock();
  }
}

void Connection::read_resting(const std::function<void()>& work) const {
  const auto release = [&] {
    if (!resting_since_) return;
    const bool torn = last_written(file_) != resting_since_ && !has_moved();
    set_shared_lock(handle_.get(), false);
    if (torn)
      throw Error(SQLITE_BUSY, fmt::format("{} was written while it was read; try again", name_));
  };
  try {
    follow_writers();
    all_or_nothing("BEGIN", work);
  } catch (...) {
    release();
    throw;
  }
  release();
}

}  // namespace clsweep::sqlite
