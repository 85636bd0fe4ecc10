#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "os/text.hpp"

namespace clsweep {

// The words of one problem: its operation, then key=value. All of these throw an InputError that
// names the key at fault.
class Fields {
 public:
  explicit Fields(std::string_view text);

  [[nodiscard]] const std::string& operation() const { return operation_; }
  // `count` and `name` are always allowed.
  void allow_only(std::span<const std::string_view> keys) const;

  [[nodiscard]] bool has(const std::string& key) const { return values_.contains(key); }
  [[nodiscard]] std::string text(const std::string& key) const {
    return has(key) ? values_.at(key) : "";
  }
  [[nodiscard]] std::int64_t size(const std::string& key) const;
  [[nodiscard]] std::int64_t size_or_one(const std::string& key) const {
    return has(key) ? size(key) : 1;
  }
  // Numbers joined by "x", repeated to make `count` of them. The default is `least`.
  [[nodiscard]] std::vector<std::int64_t> sizes(const std::string& key, std::size_t count,
                                                std::int64_t least) const;

  // The first name is the default.
  template <typename Enum, std::size_t count>
  [[nodiscard]] Enum choice(const std::string& key, const Names<Enum, count>& names) const {
    return static_cast<Enum>(position_among(key, names.all));
  }

 private:
  void add(const std::string& word);
  [[nodiscard]] std::size_t position_among(const std::string& key,
                                           std::span<const std::string_view> names) const;

  std::string operation_;
  std::map<std::string, std::string> values_;
};

}  // namespace clsweep
