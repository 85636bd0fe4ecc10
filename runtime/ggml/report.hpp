#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "runtime/ggml/route.hpp"

namespace clsweep::ggml {

// Where the time went, for GGML_CLSWEEP_REPORT.
class Report {
 public:
  // Of jobs that have just finished on the device.
  void add(std::span<const Job> jobs, Clock::time_point start, const Conversions& conversions);
  void print() const;

 private:
  struct Line {
    double flops = 0;
    // Each hand-over's microseconds: since the last one, converting A, the device, converting C.
    std::array<std::vector<float>, 4> times;
  };

  std::map<std::pair<std::int64_t, std::string>, Line> lines_;  // by rows and names
  Clock::time_point last_end_ = Clock::now();
};

}  // namespace clsweep::ggml
