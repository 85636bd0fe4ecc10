// SQLite with ownership and errors the C++ way.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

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
  explicit Row(sqlite3_stmt* statement) : statement_(statement) {}

  [[nodiscard]] bool is_null(int column) const;
  [[nodiscard]] std::int64_t integer(int column) const;
  [[nodiscard]] double real(int column) const;
  [[nodiscard]] std::string text(int column) const;

 private:
  sqlite3_stmt* statement_;
};

enum class Access : std::uint8_t { read, write };

class Connection {
 public:
  Connection(const std::filesystem::path& path, Access access);
  static Connection in_memory();
  // See Store::unlocked().
  static Connection unlocked(const std::filesystem::path& path);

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

  // Whether the file was removed or replaced after it was opened.
  [[nodiscard]] bool has_moved() const;

  // All of the work or none. One that only reads sees a single state of the database. Inside
  // another transaction, it is a part of that one.
  void transaction(Access access, const std::function<void()>& work) const;

 private:
  using Statement = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

  Connection(std::string name, const std::string& uri, Access access);

  void check(int code) const;

  std::string path_;
  std::shared_ptr<sqlite3> handle_;
  // By their text. One that is running is taken out, so that a query may nest in itself.
  mutable std::map<std::string, Statement> prepared_;
};

}  // namespace clsweep::sqlite
