#pragma once

#include <optional>
#include <set>
#include <vector>

#include "kernels/space.hpp"

namespace clsweep {

struct Observation {
  Point point;
  std::optional<double> time;  // nothing if it failed
};

// What a search knows of one space.
struct History {
  const Space* space;
  std::vector<Observation> observations;
  std::vector<Point> suggested;  // defaults, and winners from elsewhere
  std::set<Point> pending;       // proposed, and not yet observed
  std::set<Point> seen;          // either

  [[nodiscard]] bool is_open(const Point& point) const {
    return !seen.contains(point) && space->worth_trying(point);
  }
};

}  // namespace clsweep
