#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>

namespace clsweep {

// What a driver says of built kernels that tells how short of registers they are. 0 is no sign.
struct RegisterPressure {
  std::int64_t private_bytes = 0;    // of each work-item
  std::int64_t work_items_lost = 0;  // by its largest work-group, against the device's

  auto operator<=>(const RegisterPressure&) const = default;

  void cover(const RegisterPressure& other) {
    private_bytes = std::max(private_bytes, other.private_bytes);
    work_items_lost = std::max(work_items_lost, other.work_items_lost);
  }
};

}  // namespace clsweep
