#include "kernels/tensor.hpp"

#include <fmt/core.h>

#include "os/error.hpp"

namespace clsweep {

void require_at_least(std::string_view key, std::int64_t value, std::int64_t least) {
  if (value >= least && value <= max_elements) return;
  throw InputError(fmt::format("{}={} must be from {} to {}", key, value, least, max_elements));
}

void require_indexable(std::string_view name, double elements) {
  if (elements <= max_elements) return;
  throw InputError(fmt::format("too large: {} has {:.0f} elements, and the limit is {}", name,
                               elements, max_elements));
}

}  // namespace clsweep
