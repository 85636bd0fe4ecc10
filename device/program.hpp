#pragma once

#include <cstdint>
#include <map>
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
  // The text is a SPIR-V module, whose constants take these bytes.
  bool is_spirv = false;
  std::map<std::uint32_t, std::string> specializations;

  [[nodiscard]] std::string key() const {
    std::string settings = options;
    for (const auto& [id, value] : specializations) settings += std::to_string(id) + '=' + value;
    return hash_of(settings + text);
  }
};

inline std::string build_options(const ProgramSource& source) {
  if (source.is_spirv) return source.options;
  const bool names_a_version = source.options.find("-cl-std=") != std::string::npos;
  return (names_a_version ? "-w " : "-cl-std=CL1.2 -w ") + source.options;
}

}  // namespace clsweep
