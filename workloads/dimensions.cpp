#include "workloads/dimensions.hpp"

#include <fmt/core.h>

#include "kernels/notation.hpp"
#include "os/error.hpp"

namespace clsweep {

Dimensions parse_dimensions(const std::vector<std::string>& settings) {
  Dimensions dimensions;
  for (const std::string& setting : settings) {
    const std::size_t equals = setting.rfind('=');
    const std::string value = equals == std::string::npos ? "" : setting.substr(equals + 1);
    const std::size_t dots = value.find("..");
    const std::int64_t least = to_number<std::int64_t>(value.substr(0, dots)).value_or(-1);
    const std::int64_t most = dots == std::string::npos
                                  ? least
                                  : to_number<std::int64_t>(value.substr(dots + 2)).value_or(-1);
    if (equals == 0 || least < 0 || least > most || most > max_elements) {
      throw InputError(fmt::format(
          "--dim '{:.100}' must be NAME=VALUE, with a whole number up to {} or a rising "
          "range, as in sequence_length=1..512",
          setting, max_elements));
    }
    const std::string name = setting.substr(0, equals);
    if (!dimensions.emplace(name, Dimension{least, most}).second)
      throw InputError(fmt::format("--dim {} is given twice", name));
  }
  return dimensions;
}

}  // namespace clsweep
