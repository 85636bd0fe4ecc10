// The body of POST /v1/misses: problems that ran without an exact config.
#pragma once

#include "wire/json.hpp"

namespace clsweep {

inline constexpr std::size_t max_misses_in_a_report = 1000;

struct Miss {
  std::string problem;
  std::int64_t calls = 1;  // since the last report that the daemon took; it adds them up
};

struct MissReport {
  Device device;
  std::vector<Miss> misses;
};

json::object to_json(const MissReport& report);
MissReport miss_report_from(const json::value& value);

}  // namespace clsweep
