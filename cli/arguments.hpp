#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "os/error.hpp"
#include "os/text.hpp"

namespace clsweep::cli {

struct Option {
  std::string name;   // "o,output" gives it a short form too
  std::string value;  // its placeholder in the help; empty for a flag
  std::string help;
};

// Such as "-o" and "--output".
std::vector<std::string> spellings(const Option& option);

// A subcommand's parsed command line. Getters throw an InputError that names the option.
class Arguments {
 public:
  Arguments(const std::vector<Option>& options, const std::vector<std::string>& words);

  [[nodiscard]] const std::vector<std::string>& operands() const { return operands_; }
  // Google Benchmark's own flags, for a command that lists "benchmark_*" among its options.
  [[nodiscard]] const std::vector<std::string>& benchmark_flags() const { return benchmark_flags_; }

  [[nodiscard]] bool has(const std::string& name) const { return values_.contains(name); }
  [[nodiscard]] std::vector<std::string> all(const std::string& name) const;
  [[nodiscard]] std::optional<std::string> text(const std::string& name) const;
  [[nodiscard]] std::optional<std::int64_t> integer(const std::string& name, std::int64_t least,
                                                    std::int64_t most = 1'000'000'000) const;
  // From "90", "500ms", "1.5s", "5m", "1h30m" or "7d".
  [[nodiscard]] std::optional<double> seconds(const std::string& name) const;
  // From "512M" or "2G".
  [[nodiscard]] std::optional<std::int64_t> bytes(const std::string& name) const;

  template <typename Enum, std::size_t count>
  [[nodiscard]] Enum choice(const std::string& name, const Names<Enum, count>& names) const {
    return static_cast<Enum>(position_among(name, {names.all.begin(), names.all.end()}));
  }

 private:
  // The first is the default.
  [[nodiscard]] std::size_t position_among(const std::string& name,
                                           const std::vector<std::string_view>& names) const;

  std::map<std::string, std::vector<std::string>> values_;
  std::vector<std::string> operands_;
  std::vector<std::string> benchmark_flags_;
};

}  // namespace clsweep::cli
