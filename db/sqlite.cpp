#include "db/sqlite.hpp"

#include <fmt/format.h>
#include <sqlite3.h>

#include <boost/url/encode.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>

#include "db/waiting.hpp"
#include "os/text.hpp"

namespace clsweep::sqlite {
namespace {

// " in table 'trials'", for the first that a statement names.
std::string table_in(std::string_view sql) {
  const auto clause = std::min(sql.find(" FROM "), sql.find(" INTO "));
  if (clause == std::string_view::npos) return "";
  const std::string_view name = sql.substr(clause + 6);
  if (name.starts_with("sqlite_")) return " in its list of tables";
  return fmt::format(" in table '{}'", name.substr(0, name.find_first_of(" ,)")));
}

// Such as " (Page 7: btreeInitPage() returns error code 11)".
std::string first_damage(sqlite3* handle) {
  std::string found;
  const auto keep = [](void* into, int /*count*/, char** values, char** /*names*/) {
    const std::string_view text = values[0];
    if (text != "ok")
      *static_cast<std::string*>(into) = fmt::format(" ({})", text.substr(text.rfind('\n') + 1));
    return 1;
  };
  sqlite3_exec(handle, "PRAGMA quick_check(1)", keep, &found, nullptr);
  return found;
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

std::string Row::place_of(int column) const {
  // Every table's key comes first, and takes at most four short columns.
  std::vector<std::string> key;
  key.reserve(4);
  for (int i = 0; i < std::min(column, 4); ++i)
    key.push_back(fmt::format("{} '{}'", sqlite3_column_name(statement_, i),
                              printable(text(i).substr(0, 200))));
  return fmt::format("{} is damaged{}, column '{}'{}{}", database_,
                     table_in(sqlite3_sql(statement_)), sqlite3_column_name(statement_, column),
                     key.empty() ? "" : ", at ", fmt::join(key, ", "));
}

Connection::Connection(const fs::path& path, Access access)
    : name_(path.string()), file_(fs::weakly_canonical(fs::absolute(path))) {
  if (access == Access::read) {
    open_for_reading();
  } else {
    open(SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE);
  }
}

Connection Connection::in_memory() {
  Connection connection("memory");
  connection.open_uri(":memory:", SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE);
  return connection;
}

Connection Connection::temporary() {
  Connection connection("a temporary file in TMPDIR");
  connection.open_uri("", SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE);
  return connection;
}

void Connection::open(int flags, std::string_view options) const {
  const std::string encoded = boost::urls::encode(file_.string(), boost::urls::unreserved_chars);
  open_uri(fmt::format("file:{}?{}", encoded, options), flags);
}

void Connection::open_uri(const std::string& uri, int flags) const {
  sqlite3* opened = nullptr;
  const int code =
      sqlite3_open_v2(uri.c_str(), &opened, flags | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, nullptr);
  const bool writes = code == SQLITE_OK && (flags & SQLITE_OPEN_READWRITE) != 0;
  std::shared_ptr<sqlite3> handle(opened, [writes](sqlite3* closing) {
    // SQLite empties the log into the file only if no reader is left, and applications read for
    // long. Whoever then copied the file alone would miss results.
    if (writes) sqlite3_wal_checkpoint(closing, nullptr);
    sqlite3_close_v2(closing);
  });
  if (code != SQLITE_OK) throw Error(code, fmt::format("{}: {}", name_, sqlite3_errmsg(opened)));
  sqlite3_extended_result_codes(opened, 1);
  prepared_.clear();
  handle_ = std::move(handle);
}

void Connection::check(int code, std::string_view sql) const {
  code &= 0xff;
  if (code == SQLITE_OK || code == SQLITE_DONE) return;
  const std::string reason = printable(sqlite3_errmsg(handle_.get()));
  if (code == SQLITE_CORRUPT) {
    throw Error(code, fmt::format("{} is damaged{}: {}{}. Restore a copy, or move it away", name_,
                                  table_in(sql), reason, first_damage(handle_.get())));
  }
  const bool no_room = code == SQLITE_FULL || code == SQLITE_IOERR;
  throw Error(code,
              fmt::format("{}: {}{}", name_, reason,
                          no_room ? ". Is the disk full? What was stored before is safe" : ""));
}

Connection::Statement Connection::prepare(const char*& sql) const {
  const char* const text = sql;
  sqlite3_stmt* statement = nullptr;
  // Damage that shows already here is in the list of tables.
  check(when_unlocked(
            name_, [&] { return sqlite3_prepare_v2(handle_.get(), text, -1, &statement, &sql); }),
        " FROM sqlite_master");
  return {statement, sqlite3_finalize};
}

void Connection::run(sqlite3_stmt* statement, const std::function<void(const Row&)>& visit) const {
  int code = when_unlocked(name_, [statement] {
    sqlite3_reset(statement);
    return sqlite3_step(statement);
  });
  for (; code == SQLITE_ROW; code = sqlite3_step(statement)) visit(Row(statement, name_));
  if (code != SQLITE_DONE) check(code, sqlite3_sql(statement));
}

void Connection::script(const std::string& sql) const {
  for (const char* rest = sql.c_str(); const Statement statement = prepare(rest);)
    run(statement.get(), [](const Row&) {});
}

void Connection::query(const std::string& sql, const Values& values,
                       const std::function<void(const Row&)>& visit) const {
  if (resting_since_ && !in_transaction())
    return read_resting([&] { query_now(sql, values, visit); });
  query_now(sql, values, visit);
}

void Connection::query_now(const std::string& sql, const Values& values,
                           const std::function<void(const Row&)>& visit) const {
  auto kept = prepared_.extract(sql);
  if (kept.empty()) {
    const char* text = sql.c_str();
    kept = prepared_.extract(prepared_.emplace(sql, prepare(text)).first);
  }
  sqlite3_stmt* statement = kept.mapped().get();
  for (int index = 0; const Value& value : values) check(bind(statement, ++index, value));
  run(statement, visit);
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

bool Connection::in_transaction() const { return sqlite3_get_autocommit(handle_.get()) == 0; }

void Connection::transaction(Access access, const std::function<void()>& work) const {
  if (in_transaction()) return work();
  if (resting_since_) return read_resting(work);
  all_or_nothing(access == Access::write ? "BEGIN IMMEDIATE" : "BEGIN", work);
}

void Connection::all_or_nothing(const char* begin, const std::function<void()>& work) const {
  query_now(begin, {}, [](const Row&) {});
  try {
    work();
    execute("COMMIT", {});
  } catch (...) {
    sqlite3_exec(handle_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
    throw;
  }
}

}  // namespace clsweep::sqlite
