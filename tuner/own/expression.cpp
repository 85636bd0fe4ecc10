#include "tuner/own/expression.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <mutex>

#include "db/sqlite.hpp"
#include "os/error.hpp"
#include "os/text.hpp"

namespace clsweep::own {
namespace {

constexpr std::size_t max_length = 1000;
constexpr std::string_view word_letters =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_0123456789";

// Nothing else reaches SQLite, but for numbers. The first that matches applies.
constexpr auto operators =
    std::to_array<std::pair<std::string_view, std::string_view>>({{"||", "OR"},
                                                                  {"&&", "AND"},
                                                                  {"==", "="},
                                                                  {"!=", "<>"},
                                                                  {"<=", "<="},
                                                                  {">=", ">="},
                                                                  {"<", "<"},
                                                                  {">", ">"},
                                                                  {"+", "+"},
                                                                  {"-", "-"},
                                                                  {"*", "*"},
                                                                  {"/", "/"},
                                                                  {"%", "%"},
                                                                  {",", ","}});
const std::map<std::string, std::string> functions{{"min", "min"},
                                                   {"max", "max"},
                                                   {"if", "iif"},
                                                   {"ceil_div", "ceil_div"},
                                                   {"round_up", "round_up"}};

std::optional<std::int64_t> divided_up(std::int64_t a, std::int64_t b) {
  if (b <= 0) return std::nullopt;
  return a / b + (a % b > 0 ? 1 : 0);
}

std::optional<std::int64_t> rounded_up(std::int64_t a, std::int64_t b) {
  if (b <= 0 || a > std::numeric_limits<std::int64_t>::max() - b) return std::nullopt;
  return *divided_up(a, b) * b;
}

std::optional<std::int64_t> evaluate(const std::string& sql,
                                     const std::vector<std::int64_t>& values) {
  static std::mutex mutex;
  static const sqlite::Connection calculator = [] {
    auto connection = sqlite::Connection::in_memory();
    connection.define("ceil_div", divided_up);
    connection.define("round_up", rounded_up);
    return connection;
  }();
  const std::lock_guard lock(mutex);
  std::optional<std::int64_t> result;
  calculator.query(sql, {values.begin(), values.end()},
                   [&](const sqlite::Row& row) { result = row.integer(0); });
  return result;
}

// Turns C's spelling into SQL's, one token at a time.
class Translator {
 public:
  explicit Translator(std::string_view text) : rest_(text) {
    while (skip_spaces(), !rest_.empty()) {
      if (contains(word_letters, rest_.substr(0, 1))) {
        word();
      } else {
        symbol();
      }
    }
    if (!open_.empty()) throw InputError("it ends too soon");
  }

  std::string sql;
  std::vector<std::string> names;

 private:
  void skip_spaces() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
  }

  void word() {
    const std::string text(rest_.substr(0, rest_.find_first_not_of(word_letters)));
    rest_.remove_prefix(text.size());
    skip_spaces();
    if (rest_.starts_with('(')) {
      if (!functions.contains(text))
        throw InputError(fmt::format("'{}' is none of min, max, if, ceil_div and round_up", text));
      sql += ' ' + functions.at(text);
      return;
    }
    if (is_identifier(text)) {
      if (std::ranges::count(names, text) == 0) names.push_back(text);
      sql += fmt::format(" ?{}", std::ranges::find(names, text) - names.begin() + 1);
    } else if (const auto number = to_number<std::int64_t>(text)) {
      sql += fmt::format(" {}", *number);
    } else {
      throw InputError(fmt::format("'{}' is no whole number of 64 bits", text));
    }
    end_operand();
  }

  void symbol() {
    if (rest_.starts_with("<<") || rest_.starts_with(">>"))
      throw InputError("it has no shifts; multiply or divide");
    for (const auto& [ours, theirs] : operators) {
      if (!rest_.starts_with(ours)) continue;
      rest_.remove_prefix(ours.size());
      sql += fmt::format(" {}", theirs);
      return;
    }
    const char letter = rest_.front();
    rest_.remove_prefix(1);
    if (letter == '(' || letter == '!') {
      open_ += letter;
      sql += letter == '(' ? " (" : " (NOT";
    } else if (letter == ')' && open_.ends_with('(')) {
      open_.pop_back();
      sql += " )";
      end_operand();
    } else {
      throw InputError(fmt::format("'{}' does not belong there{}", printable({letter}),
                                   letter == '?' ? "; write if(CONDITION, A, B)" : ""));
    }
  }

  // C's ! binds more tightly than SQL's NOT.
  void end_operand() {
    for (; open_.ends_with('!'); open_.pop_back()) sql += " )";
  }

  std::string_view rest_;
  std::string open_;
};

}  // namespace

bool is_identifier(const std::string& text) {
  return !text.empty() && text.front() > '9' &&
         text.find_first_not_of(word_letters) == std::string::npos;
}

Expression::Expression(std::string key, const std::string& text) : key_(std::move(key)) {
  const auto refuse = [&](std::string_view reason) {
    throw InputError(fmt::format("'{}': in \"{:.80}\", {}", key_, printable(text), reason));
  };
  if (text.size() > max_length) refuse(fmt::format("there are over {} characters", max_length));
  try {
    Translator translated(text);
    names_ = std::move(translated.names);
    // SQLite turns what overflows into floating point, and a division by zero into NULL.
    sql_ =
        fmt::format("SELECT v FROM (SELECT ({}) AS v) WHERE typeof(v) = 'integer'", translated.sql);
    evaluate(sql_, std::vector<std::int64_t>(names_.size(), 1));
  } catch (const InputError& error) {
    refuse(error.what());
  } catch (const sqlite::Error&) {
    refuse("an operator or an operand is missing or one too many");
  }
}

std::optional<std::int64_t> Expression::operator()(const Values& values) const {
  std::vector<std::int64_t> ordered(names_.size());
  std::ranges::transform(names_, ordered.begin(),
                         [&](const auto& name) { return values.at(name); });
  return with(ordered);
}

std::optional<std::int64_t> Expression::with(const std::vector<std::int64_t>& values) const {
  return evaluate(sql_, values);
}

}  // namespace clsweep::own
