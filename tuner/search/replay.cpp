#include "tuner/search/replay.hpp"

#include <numeric>

#include "os/error.hpp"
#include "tuner/search/search.hpp"

namespace clsweep {
namespace {

// The very best are near copies of each other, and would all mislead alike. So those that are taken
// differ in several parameters.
constexpr std::size_t warm_configs = 10;
constexpr int min_differences = 3;

bool are_alike(const Point& a, const Point& b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0, std::plus(), std::not_equal_to()) <
         min_differences;
}

std::vector<std::pair<double, Point>> by_time(const Recording& recording) {
  std::vector<std::pair<double, Point>> timed;
  for (const auto& [point, time] : recording.times) {
    if (time) timed.emplace_back(*time, point);
  }
  std::ranges::sort(timed);
  return timed;
}

std::vector<Point> warm_start(const Recording& recording, const Recording& warm) {
  std::vector<Point> points;
  for (const auto& [time, theirs] : by_time(warm)) {
    const auto point = recording.space.point_of(warm.space.config_of(theirs));
    if (!point || !recording.times.contains(*point)) continue;
    if (std::ranges::any_of(points, [&](const Point& taken) { return are_alike(taken, *point); }))
      continue;
    points.push_back(*point);
    if (points.size() == warm_configs) break;
  }
  if (points.empty())
    throw InputError("the warm file has no working config in common with the space");
  return points;
}

}  // namespace

std::vector<double> replay(const Recording& recording, const Recording* warm,
                           const ReplaySettings& settings) {
  const double optimum = by_time(recording).at(0).first;
  const auto suggestions = warm == nullptr ? std::vector<Point>() : warm_start(recording, *warm);
  std::vector<double> percentages;
  for (std::int64_t run = 0; run < settings.runs; ++run) {
    Search search({&recording.space}, settings.strategy, settings.seed + run);
    for (const Point& point : suggestions) search.suggest({0, point});
    double percentage = 0;
    for (std::int64_t i = 0; i < settings.evaluations && percentage < 100; ++i) {
      const auto candidate = search.propose();
      if (!candidate) break;
      const auto time = recording.times.at(candidate->point);
      search.observe(*candidate, time);
      if (time) percentage = std::max(percentage, 100 * (optimum / *time));
    }
    percentages.push_back(percentage);
  }
  return percentages;
}

}  // namespace clsweep
