#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace clsweep::own {

using Values = std::map<std::string, std::int64_t>;

// Arithmetic on 64-bit integers, written as in C and worked out by SQLite. Safe from many threads.
class Expression {
 public:
  // `key` says where in the file it stands. Throws an InputError that names that.
  Expression(std::string key, const std::string& text);

  [[nodiscard]] const std::string& key() const { return key_; }
  // Of its variables, each once.
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }

  // Nothing after a division by zero or an overflow.
  [[nodiscard]] std::optional<std::int64_t> operator()(const Values& values) const;
  // With the values in the order of names().
  [[nodiscard]] std::optional<std::int64_t> with(const std::vector<std::int64_t>& values) const;

 private:
  std::string key_;
  std::vector<std::string> names_;
  std::string sql_;
};

bool is_identifier(const std::string& text);

}  // namespace clsweep::own
