#include "cli/arguments.hpp"

#include <fmt/format.h>

// Its regular expressions overflow the stack on a long argument.
#define CXXOPTS_NO_REGEX
#include <cxxopts.hpp>

#include "os/quantity.hpp"
#include "os/spelling.hpp"

namespace clsweep::cli {
namespace {

// The end of the message about an option that does not exist.
std::string hint_for_option(const std::vector<Option>& options,
                            const std::vector<std::string>& words) {
  std::vector<std::string> known;
  for (const Option& option : options) {
    if (!option.name.ends_with('*'))
      std::ranges::move(spellings(option), std::back_inserter(known));
  }
  constexpr std::string_view otherwise = "; see --help";
  for (const std::string& word : words) {
    const std::string name = word.substr(0, word.find('='));
    if (name.starts_with('-') && std::ranges::count(known, name) == 0)
      return did_you_mean(name, {known.begin(), known.end()}, otherwise);
  }
  return std::string(otherwise);
}

}  // namespace

std::vector<std::string> spellings(const Option& option) {
  if (!contains(option.name, ",")) return {"--" + option.name};
  return {"-" + option.name.substr(0, 1), "--" + option.name.substr(2)};
}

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
  } catch (const cxxopts::exceptions::no_such_option& error) {
    throw InputError(error.what() + hint_for_option(options, {argv.begin(), argv.end()}));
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
  if (const auto total = parse_seconds(*given)) return total;
  throw InputError(
      fmt::format("--{} '{}' must be a time above 0, such as 90s, 5m or 1h", name, *given));
}

std::optional<std::int64_t> Arguments::bytes(const std::string& name) const {
  const auto given = text(name);
  if (!given) return std::nullopt;
  if (const auto total = parse_bytes(*given)) return total;
  throw InputError(fmt::format("--{} '{}' must be a size, such as 512M or 2G", name, *given));
}

std::size_t Arguments::position_among(const std::string& name,
                                      const std::vector<std::string_view>& names) const {
  const auto given = text(name);
  if (!given) return 0;
  const auto found = std::ranges::find(names, lower_case(*given));
  if (found != names.end()) return found - names.begin();
  throw InputError(fmt::format("--{} '{}' must be one of {}{}", name, *given,
                               fmt::join(names, ", "), did_you_mean(*given, names)));
}

}  // namespace clsweep::cli
