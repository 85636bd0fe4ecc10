// The ways to open a Store, and what each demands of the file.
#include <fmt/core.h>

#include "db/schema.hpp"
#include "db/store.hpp"
#include "os/error.hpp"
#include "os/system.hpp"

namespace clsweep {
namespace {

void require_file_or_nothing(const fs::path& path) {
  std::error_code unreachable;
  if (path.empty() || (fs::exists(path, unreachable) && !fs::is_regular_file(path))) {
    throw InputError(fmt::format("'{}' is not a file, so not a clsweep database", path.string()));
  }
}

// Another user's program, such as an older clsweep, may have left these behind.
void require_own_log(const fs::path& path) {
  for (const char* suffix : {"-wal", "-shm"}) {
    const fs::path file = fs::path(path) += suffix;
    if (os::belongs_to_another(file) && !os::can_write(file) && fs::exists(file)) {
      throw std::runtime_error(fmt::format(
          "cannot write the database {0}, since {1} is another user's. Once no program has the "
          "database open, remove {0}-shm, and {0}-wal if it is empty",
          path.string(), file.string()));
    }
  }
}

}  // namespace

Store Store::empty() {
  sqlite::Connection database = sqlite::Connection::in_memory();
  migrate(database, {});
  return Store(std::move(database));
}

Store Store::for_reading(const fs::path& path) {
  require_file_or_nothing(path);
  if (std::error_code unreachable; fs::exists(path, unreachable)) {
    sqlite::Connection database(path, sqlite::Access::read);
    if (format_version(database, path) > 0) return Store(std::move(database));
  }
  return empty();
}

Store Store::as_guest(const fs::path& path) {
  auto database = sqlite::Connection::as_guest(path);
  return format_version(database, path) > 0 ? Store(std::move(database)) : empty();
}

bool Store::can_write(const fs::path& path) {
  require_file_or_nothing(path);
  const fs::path folder = fs::absolute(path).parent_path();
  std::error_code error;
  fs::create_directories(folder, error);
  return !error && os::can_write(folder) && (!fs::exists(path) || os::can_write(path));
}

Store Store::for_writing(const fs::path& path) {
  if (!can_write(path)) {
    throw std::runtime_error(fmt::format(
        "cannot write the database {}; name another place with --db or CLSWEEP_DB", path.string()));
  }
  require_own_log(path);
  sqlite::Connection database(path, sqlite::Access::write);
  migrate(database, path);
  return Store(std::move(database));
}

}  // namespace clsweep
