#include "cli/arguments.hpp"

#include <fmt/format.h>

// Its regular expressions overflow the stack on a long argument.
#define CXXOPTS_NO_REGEX
#include <cxxopts.hpp>

namespace clsweep::cli {
namespace {

using Units = std::map<std::string, double>;

// A sum of numbers, each with its unit. Nothing unless it is above 0.
std::optional<double> quantity(const std::string& given, const Units& units) {
  constexpr double most = 1e15;
  const std::string text = lower_case(given);
  double total = 0;
  for (std::size_t start = 0; start < text.size();) {
    const auto middle = std::min(text.find_first_not_of("0123456789.", start), text.size());
    const auto end = std::min(text.find_first_of("0123456789.", middle), text.size());
    const auto number = to_number<double>(text.substr(start, middle - start));
    std::string name = text.substr(middle, end - middle);
    std::erase(name, ' ');
    const auto unit = units.find(name);
    if (!number || unit == units.end() || (name.empty() && (start > 0 || end < text.size())))
      return std::nullopt;
    total += *number * unit->second;
    start = end;
  }
  return total > 0 && total < most ? std::optional(total) : std::nullopt;
}

}  // namespace

Arguments::Arguments(const std::vector<Option>& options, const std::vector<std::string>& words) {
  cxxopts::Options parser("clsweep");
  bool passes_benchmark_flags = false;
  for (const Option& option : options) {
    if (option.name == "benchmark_*") {
      passes_benchmark_flags = true;
    } else if (option.value.empty()) {
      parser.add_options()(option.name, "");
    } else {
      parser.add_options()(option.name, "", cxxopts::value<std::string>());
    }
  }
  std::vector<const char*> argv{"clsweep"};
  for (const std::string& word : words) {
    if (passes_benchmark_flags && word.starts_with("--benchmark_")) {
      benchmark_flags_.push_back(word);
    } else {
      argv.push_back(word.c_str());
    }
  }
  try {
    const auto result = parser.parse(static_cast<int>(argv.size()), argv.data());
    for (const auto& given : result.arguments()) values_[given.key()].push_back(given.value());
    operands_ = result.unmatched();
  } catch (const cxxopts::exceptions::exception& error) {
    throw InputError(fmt::format("{}; see --help", error.what()));
  }
}

std::vector<std::string> Arguments::all(const std::string& name) const {
  return has(name) ? values_.at(name) : std::vector<std::string>();
}

std::optional<std::string> Arguments::text(const std::string& name) const {
  if (!has(name)) return std::nullopt;
  if (values_.at(name).size() > 1) throw InputError(fmt::format("--{} is given twice", name));
  return values_.at(name).front();
}

std::optional<std::int64_t> Arguments::integer(const std::string& name, std::int64_t least,
                                               std::int64_t most) const {
  const auto given = text(name);
  if (!given) return std::nullopt;
  const auto number = to_number<std::int64_t>(*given);
  if (number && *number >= least && *number <= most) return number;
  throw InputError(
      fmt::format("--{} '{}' must be a whole number from {} to {}", name, *given, least, most));
}

std::optional<double> Arguments::seconds(const std::string& name) const {
  const auto given = text(name);
  if (!given) return std::nullopt;
  const Units units{{"", 1},     {"ms", 1e-3}, {"s", 1},    {"m", 60},
                    {"min", 60}, {"h", 3600},  {"d", 86400}};
  if (const auto total = quantity(*given, units)) return total;
  throw InputError(
      fmt::format("--{} '{}' must be a time above 0, such as 90s, 5m or 1h", name, *given));
}

std::optional<std::int64_t> Arguments::bytes(const std::string& name) const {
  const auto given = text(name);
  if (!given) return std::nullopt;
  const Units units{{"m", 0x1p20}, {"mb", 0x1p20}, {"mib", 0x1p20},
                    {"g", 0x1p30}, {"gb", 0x1p30}, {"gib", 0x1p30}};
  if (const auto total = quantity(*given, units)) return static_cast<std::int64_t>(*total);
  throw InputError(fmt::format("--{} '{}' must be a size, such as 512M or 2G", name, *given));
}

std::size_t Arguments::position_among(const std::string& name,
                                      const std::vector<std::string_view>& names) const {
  const auto given = text(name);
  if (!given) return 0;
  const auto found = std::ranges::find(names, lower_case(*given));
  if (found != names.end()) return found - names.begin();
  throw InputError(
      fmt::format("--{} '{}' must be one of {}", name, *given, fmt::join(names, ", ")));
}

}  // namespace clsweep::cli
