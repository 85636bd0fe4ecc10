#include "os/quantity.hpp"

#include <map>

#include "os/text.hpp"

namespace clsweep {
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

std::optional<double> parse_seconds(const std::string& text) {
  return quantity(
      text, {{"", 1}, {"ms", 1e-3}, {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}, {"d", 86400}});
}

std::optional<std::int64_t> parse_bytes(const std::string& text) {
  return quantity(text, {{"k", 0x1p10},
                         {"kb", 0x1p10},
                         {"kib", 0x1p10},
                         {"m", 0x1p20},
                         {"mb", 0x1p20},
                         {"mib", 0x1p20},
                         {"g", 0x1p30},
                         {"gb", 0x1p30},
                         {"gib", 0x1p30}});
}

}  // namespace clsweep
