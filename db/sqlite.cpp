#include "db/sqlite.hpp"

#include <fmt/core.h>
#include <sqlite3.h>

#include <boost/url/encode.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>

#include "os/system.hpp"

namespace clsweep::sqlite {
namespace {

namespace fs = std::filesystem;

constexpr int busy_milliseconds = 30'000;

// A reader needs to make files beside a WAL database, unless it is told that nothing will change.
std::string uri_for(const fs::path& path, Access access) {
  const fs::path whole = fs::absolute(path);
  const bool frozen = access == Access::read && !os::can_write(whole.parent_path()) &&
                      !fs::exists(fs::path(whole) += "-wal");
  return fmt::format("file:{}{}",
                     boost::urls::encode(whole.string(), boost::urls::unreserved_chars),
                     frozen ? "?immutable=1" : "");
}

int bind(sqlite3_stmt* statement, int index, const Value& value) {
  if (const auto* number = std::get_if<std::int64_t>(&value)) {
    return sqlite3_bind_int64(statement, index, *number);
  }
  if (const auto* real = std::get_if<double>(&value)) {
    return sqlite3_bind_double(statement, index, *real);
  }
  if (const auto* text = std::get_if<std::string>(&value)) {
    return sqlite3_bind_text64(statement, index, text->data(), text->size(), nullptr, SQLITE_UTF8);
  }
  return sqlite3_bind_null(statement, index);
}

}  // namespace

bool Error::may_pass() const {
  return code_ == SQLITE_BUSY || code_ == SQLITE_FULL || code_ == SQLITE_IOERR;
}

bool Row::is_null(int column) const {
  return sqlite3_column_type(statement_, column) == SQLITE_NULL;
}
std::int64_t Row::integer(int column) const { return sqlite3_column_int64(statement_, column); }
double Row::real(int column) const { return sqlite3_column_double(statement_, column); }

std::string Row::text(int column) const {
  const auto* bytes = reinterpret_cast<const char*>(sqlite3_column_text(statement_, column));
  return {bytes, bytes + sqlite3_column_bytes(statement_, column)};
}

Connection::Connection(const fs::path& path, Access access)
    : Connection(path.string(), uri_for(path, access), access) {}

Connection Connection::in_memory() { return {"memory", "file::memory:", Access::write}; }

Connection Connection::unlocked(const fs::path& path) {
  const auto name = boost::urls::encode(fs::absolute(path).string(), boost::urls::unreserved_chars);
  return {path.string(), "file:" + name + "?immutable=1", Access::read};
}

Connection::Connection(std::string name, const std::string& uri, Access access)
    : path_(std::move(name)) {
  const int mode =
      access == Access::read ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE;
  sqlite3* handle = nullptr;
  const int code =
      sqlite3_open_v2(uri.c_str(), &handle, mode | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, nullptr);
  handle_.reset(handle, sqlite3_close_v2);
  check(code);
  sqlite3_busy_timeout(handle, busy_milliseconds);
}

void Connection::check(int code) const {
  if (code == SQLITE_OK || code == SQLITE_DONE) return;
  const bool no_room = code == SQLITE_FULL || code == SQLITE_IOERR;
  throw Error(code,
              fmt::format("{}: {}{}", path_, sqlite3_errmsg(handle_.get()),
                          no_room ? ". Is the disk full? What was stored before is safe" : ""));
}

void Connection::script(const std::string& sql) const {
  check(sqlite3_exec(handle_.get(), sql.c_str(), nullptr, nullptr, nullptr));
}

void Connection::query(const std::string& sql, const Values& values,
                       const std::function<void(const Row&)>& visit) const {
  auto kept = prepared_.extract(sql);
  if (kept.empty()) {
    sqlite3_stmt* fresh = nullptr;
    check(sqlite3_prepare_v2(handle_.get(), sql.c_str(), -1, &fresh, nullptr));
    kept = prepared_.extract(prepared_.emplace(sql, Statement(fresh, sqlite3_finalize)).first);
  }
  sqlite3_stmt* statement = kept.mapped().get();
  for (int index = 0; const Value& value : values) check(bind(statement, ++index, value));
  int code = SQLITE_OK;
  while ((code = sqlite3_step(statement)) == SQLITE_ROW) visit(Row(statement));
  check(code);
  sqlite3_reset(statement);
  sqlite3_clear_bindings(statement);
  prepared_.insert(std::move(kept));
}

std::int64_t Connection::execute(const std::string& sql, const Values& values) const {
  query(sql, values, [](const Row&) {});
  return sqlite3_changes(handle_.get());
}

std::int64_t Connection::integer(const std::string& sql, const Values& values) const {
  std::optional<std::int64_t> first;
  query(sql, values, [&](const Row& row) { first = first.value_or(row.integer(0)); });
  return first.value_or(0);
}

void Connection::define(const char* name, IntegerFunction* function) const {
  const auto call = [](sqlite3_context* context, int /*count*/, sqlite3_value** values) {
    if (sqlite3_value_type(values[0]) != SQLITE_INTEGER ||
        sqlite3_value_type(values[1]) != SQLITE_INTEGER)
      return;
    auto* const defined = reinterpret_cast<IntegerFunction*>(sqlite3_user_data(context));
    if (const auto result = defined(sqlite3_value_int64(values[0]), sqlite3_value_int64(values[1])))
      sqlite3_result_int64(context, *result);
  };
  check(sqlite3_create_function(handle_.get(), name, 2, SQLITE_UTF8 | SQLITE_DETERMINISTIC,
                                reinterpret_cast<void*>(function), call, nullptr, nullptr));
}

bool Connection::has_moved() const {
  int moved = 0;
  sqlite3_file_control(handle_.get(), "main", SQLITE_FCNTL_HAS_MOVED, &moved);
  return moved != 0;
}

void Connection::transaction(Access access, const std::function<void()>& work) const {
  if (sqlite3_get_autocommit(handle_.get()) == 0) return work();
  execute(access == Access::write ? "BEGIN IMMEDIATE" : "BEGIN", {});
  try {
    work();
    execute("COMMIT", {});
  } catch (...) {
    sqlite3_exec(handle_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
    throw;
  }
}

}  // namespace clsweep::sqlite
