#pragma once

#include <unistd.h>

#include <cstdint>
#include <fstream>
#include <string>
#include <system_error>

namespace clsweep::os {

inline int checked(int result, const std::string& action) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), "cannot " + action);
  return result;
}

inline std::int64_t resident_bytes_of(int process) {
  std::int64_t mapped = 0;
  std::int64_t resident = 0;
  std::ifstream("/proc/" + std::to_string(process) + "/statm") >> mapped >> resident;
  return resident * sysconf(_SC_PAGESIZE);
}

}  // namespace clsweep::os
