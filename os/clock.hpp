#pragma once

#include <chrono>
#include <cstdint>

namespace clsweep {

// Seconds on a clock that never jumps. Only differences mean anything.
inline double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

inline std::int64_t unix_time() {
  return std::chrono::system_clock::to_time_t(std::chrono::system_clock::now());
}

}  // namespace clsweep
