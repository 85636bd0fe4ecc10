#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "os/text.hpp"

namespace clsweep {

enum class RangeEnd : std::uint8_t { least, most };

// The words of one problem: its operation, then key=value. All of these throw an InputError that
// names the key at fault.
class ProblemWords {
 public:
  ProblemWords(std::string_view text, std::span<const std::string_view> operations);

  [[nodiscard]] const std::string& operation() const { return operation_; }
  // `count` and `name` are always allowed.
  void allow_only(std::span<const std::string_view> keys) const;

  [[nodiscard]] bool has(const std::string& key) const { return values_.contains(key); }
  [[nodiscard]] std::string text(const std::string& key) const {
    return has(key) ? values_.at(key) : "";
  }
  // Numbers joined by "x", repeated to make `count` of them. The default is `least`.
  [[nodiscard]] std::vector<std::int64_t> sizes(const std::string& key, std::size_t count,
                                                std::int64_t least) const;
  [[nodiscard]] bool has_range(const std::string& key) const { return contains(text(key), ".."); }
  // One size is both its ends.
  [[nodiscard]] std::int64_t end_of_range(const std::string& key, RangeEnd end) const;

 private:
  void add(const std::string& word);

  std::string operation_;
  std::map<std::string, std::string> values_;
};

}  // namespace clsweep
