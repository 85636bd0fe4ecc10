#pragma once

#include <string>

#include "os/hash.hpp"

namespace clsweep {

// The folder of the cache that holds built programs.
inline constexpr std::string_view program_shelf = "programs";

// All that a driver needs to build one program.
struct ProgramSource {
  std::string text;
  std::string options;
  // The text hides Hopper instructions in PTX comments; see device/opencl/programs.cpp.
  bool needs_sm90a = false;

  [[nodiscard]] std::string key() const { return hash_of(options + text); }
};

}  // namespace clsweep
