#include "wire/comparison.hpp"

#include <cmath>

namespace clsweep {
namespace {

// Noise that all rows share, such as a clock's drift, does not average out.
std::optional<Ratio> mean_of(const std::vector<Breakdown>& rows,
                             std::optional<Ratio> Breakdown::* part, double least_noise) {
  double logs = 0;
  double squares = 0;
  double count = 0;
  for (const Breakdown& row : rows) {
    if (!(row.*part)) continue;
    logs += std::log((row.*part)->value);
    squares += std::pow((row.*part)->noise, 2);
    ++count;
  }
  if (count == 0) return std::nullopt;
  return Ratio{std::exp(logs / count), std::max(least_noise, std::sqrt(squares) / count)};
}

}  // namespace

std::optional<Ratio> Comparison::ratio(const Run& first, const Run& second) const {
  if (!first.timing || !second.timing || first.timing->timer != second.timing->timer)
    return std::nullopt;
  return Ratio{first.timing->time_us / second.timing->time_us,
               std::max(least_noise, first.timing->spread + second.timing->spread)};
}

bool Comparison::has_regressed(const ComparedProblem& row) const {
  const auto speed = ratio(row.own[0], row.own[1]);
  return is_failure(row.own[1].outcome) || (speed && speed->value < 1 && !speed->within_noise());
}

Breakdown breakdown_of(const Comparison& comparison, const ComparedProblem& row) {
  Breakdown parts{.overall = comparison.ratio(row.own[0], row.own[1])};
  if (!row.shared || !parts.overall) return parts;
  const auto& [first, second] = *row.shared;
  parts.features = comparison.ratio(row.own[0], first);
  parts.same_kernel = comparison.ratio(first, second);
  parts.retuning = comparison.ratio(second, row.own[1]);
  return parts;
}

Totals totals_of(const Comparison& comparison) {
  Totals totals;
  std::vector<Breakdown> rows;
  double squares = 0;
  for (const ComparedProblem& row : comparison.problems) {
    const Breakdown parts = breakdown_of(comparison, row);
    if (!parts.overall) continue;
    rows.push_back(parts);
    const auto count = static_cast<double>(row.count);
    for (const int side : {0, 1}) totals.weighted_us[side] += count * row.own[side].timing->time_us;
    squares += std::pow(count * row.own[0].timing->time_us * parts.overall->noise, 2);
  }
  if (rows.empty()) return totals;
  totals.problems = std::ssize(rows);
  totals.weighted = {totals.weighted_us[0] / totals.weighted_us[1],
                     std::max(comparison.least_noise, std::sqrt(squares) / totals.weighted_us[0])};
  for (const auto part :
       {&Breakdown::overall, &Breakdown::features, &Breakdown::same_kernel, &Breakdown::retuning})
    totals.means.*part = mean_of(rows, part, comparison.least_noise);
  return totals;
}

}  // namespace clsweep
