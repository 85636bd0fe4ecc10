// SQLite with ownership and errors the C++ way.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

#include "os/error.hpp"
#include "os/files.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace clsweep::sqlite {

class Error : public std::runtime_error {
 public:
  Error(int code, const std::string& message) : std::runtime_error(message), code_(code) {}

  [[nodiscard]] int code() const { return code_; }
  // A lock that was held too long, or a full disk.
  [[nodiscard]] bool may_pass() const;

 private:
  int code_;
};

using Value = std::variant<std::nullptr_t, std::int64_t, double, std::string>;
using Values = std::vector<Value>;

class Row {
 public:
  Row(sqlite3_stmt* statement, std::string_view database)
      : statement_(statement), database_(database) {}

  [[nodiscard]] bool is_null(int column) const;
  [[nodiscard]] std::int64_t integer(int column) const;
  [[nodiscard]] double real(int column) const;
  [[nodiscard]] std::string text(int column) const;

  // What `decode` makes of a column's text. An InputError gains the file, the table and the row.
  template <typename Decode>
  [[nodiscard]] auto decoded(int column, const Decode& decode) const {
    try {
      return decode(text(column));
    } catch (const InputError& error) {
      throw InputError(place_of(column) + ": " + error.what());
    }
  }

 private:
  [[nodiscard]] std::string place_of(int column) const;

  sqlite3_stmt* statement_;
  std::string_view database_;
};

enum class Access : std::uint8_t { read, write };

class Connection {
 public:
  // A reader sees all later writes. It needs no room on the disk, and leaves no file beside another
  // user's database.
  Connection(const fs::path& path, Access access);
  // A reader that acts as another user would, and so holds no lock between transactions while it
  // is_resting().
  static Connection as_guest(const fs::path& path);
  static Connection in_memory();
  // In the folder for temporary files once it outgrows its cache, and gone when it is closed.
  static Connection temporary();

  // Any number of statements, with no values.
  void script(const std::string& sql) const;
  // Returns the number of rows that it changed.
  std::int64_t execute(const std::string& sql, const Values& values) const;
  void query(const std::string& sql, const Values& values,
             const std::function<void(const Row&)>& visit) const;
  // The first column of the first row, or 0.
  [[nodiscard]] std::int64_t integer(const std::string& sql, const Values& values = {}) const;

  // Adds an SQL function of two integers, which gives NULL for nothing and for other values.
  using IntegerFunction = std::optional<std::int64_t>(std::int64_t, std::int64_t);
  void define(const char* name, IntegerFunction* function) const;

  // Whether it is a guest that has met no writer's log yet.
  [[nodiscard]] bool is_resting() const { return resting_since_.has_value(); }
  // Whether the file was removed or replaced after it was opened.
  [[nodiscard]] bool has_moved() const;

  // All of the work or none. One that only reads sees a single state of the database. Inside
  // another transaction, it is a part of that one.
  void transaction(Access access, const std::function<void()>& work) const;

 private:
  using Statement = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

  explicit Connection(std::string name) : name_(std::move(name)) {}

  void open(int flags, std::string_view options = "") const;
  void open_uri(const std::string& uri, int flags) const;
  // The first statement of `sql`, which is moved past it. Null if there is none.
  Statement prepare(const char*& sql) const;
  void run(sqlite3_stmt* statement, const std::function<void(const Row&)>& visit) const;
  void query_now(const std::string& sql, const Values& values,
                 const std::function<void(const Row&)>& visit) const;
  void all_or_nothing(const char* begin, const std::function<void()>& work) const;
  [[nodiscard]] bool in_transaction() const;
  void check(int code, std::string_view sql = "") const;

  // In sqlite_guest.cpp.
  void open_for_reading();
  void open_resting() const;
  [[nodiscard]] int touch() const;
  void follow_writers() const;
  void read_resting(const std::function<void()>& work) const;

  std::string name_;
  fs::path file_;
  std::string guest_options_;
  // The file's time, while it is read without a log.
  mutable std::optional<fs::file_time_type> resting_since_;
  mutable std::shared_ptr<sqlite3> handle_;
  // By their text. One that is running is taken out, so that a query may nest in itself.
  mutable std::map<std::string, Statement> prepared_;
};

}  // namespace clsweep::sqlite
