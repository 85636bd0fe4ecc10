#pragma once

#include <fmt/core.h>

#include <utility>

#include "device/opencl/api.hpp"

namespace clsweep {

inline bool holds(cl_mem buffer, std::int64_t bytes) {
  return buffer != nullptr &&
         std::cmp_greater_equal(opencl::buffer_info<std::size_t>(buffer, CL_MEM_SIZE), bytes);
}

// Says why it does not hold them.
inline std::string too_small(cl_mem buffer, std::string_view name, std::int64_t needed) {
  if (buffer == nullptr) return fmt::format("{} is null", name);
  return fmt::format("{} has {} bytes, but the call needs {}", name,
                     opencl::buffer_info<std::size_t>(buffer, CL_MEM_SIZE), needed);
}

}  // namespace clsweep
