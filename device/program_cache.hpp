#pragma once

#include "device/program.hpp"
#include "os/files.hpp"

namespace clsweep {

// Where a cache keeps one program's binary for one target.
inline fs::path program_entry(const fs::path& cache, const std::string& target,
                              const ProgramSource& source) {
  return cache_entry(cache, program_shelf, target + source.key());
}

}  // namespace clsweep
