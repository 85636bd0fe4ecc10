#include "reports/wording.hpp"

#include <fmt/chrono.h>

#include <cmath>

namespace clsweep {
namespace {

std::string baseline_verdict(const Comparison& comparison, const std::string& name) {
  std::int64_t failed = 0;
  std::int64_t slower = 0;
  std::int64_t ran = 0;
  for (const ComparedProblem& row : comparison.problems) {
    ran += row.own[1].outcome == Outcome::skipped ? 0 : 1;
    if (comparison.has_regressed(row)) ++(is_failure(row.own[1].outcome) ? failed : slower);
  }
  if (failed + slower == 0)
    return fmt::format("No regression on {}: {} ran as before, right and no slower.", name,
                       counted(ran, "config"));
  return fmt::format("Regression on {}: of {}, {} failed and {} slowed down beyond the noise.",
                     name, counted(ran, "config"), failed, slower);
}

std::string probe_gaps(const Comparison& comparison, const std::string& second) {
  constexpr double telling = 1.5;
  const Side& ours = comparison.sides[0];
  const Side& theirs = comparison.sides[1];
  const auto slowdown = [&](const char* name) {
    return ours.probes.contains(name) && theirs.probes.contains(name)
               ? ours.probes.at(name) / theirs.probes.at(name)
               : 1;
  };
  std::string text;
  for (const auto& [factor, what] : {std::pair{1 / slowdown("launch"), "a launch takes"},
                                     {slowdown("bandwidth"), "copying memory takes"},
                                     {slowdown("arithmetic"), "arithmetic takes"},
                                     {slowdown("byte_stores") / slowdown("word_stores"),
                                      "byte stores, set against word stores, take"}}) {
    if (factor >= telling)
      text += fmt::format(" On {}, {} {:.1f} times as long.", second, what, factor);
  }
  return text;
}

}  // namespace

Both<std::string> names_of(const Comparison& comparison) {
  if (comparison.method == Method::baseline)
    return {"baseline", comparison.sides[1].device.implementation};
  const auto ways = std::to_array<std::string (*)(const Device&)>({
      [](const Device& d) { return d.implementation; },
      [](const Device& d) { return d.implementation + ' ' + d.label; },
      [](const Device& d) { return d.implementation + ' ' + model_of(d); },
      [](const Device& d) { return d.implementation + ' ' + d.driver; },
      [](const Device& d) { return d.id; },
  });
  for (const auto way : ways) {
    Both<std::string> names{printable(way(comparison.sides[0].device)),
                            printable(way(comparison.sides[1].device))};
    if (names[0] != names[1]) return names;
  }
  return {"first", "second"};
}

std::string counted(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string figure(double value) {
  const int decimals =
      value <= 0 ? 0 : std::clamp(2 - static_cast<int>(std::floor(std::log10(value))), 0, 9);
  return fmt::format("{:.{}f}", value, decimals);
}

std::string ratio_text(const std::optional<Ratio>& ratio) {
  if (!ratio) return "-";
  return fmt::format("{:.{}f}{}", ratio->value, ratio->value < 0.1 ? 3 : 2,
                     ratio->within_noise() ? " (noise)" : "");
}

std::string date_text(std::int64_t seconds_since_1970) {
  constexpr std::int64_t year_3000 = 32'503'680'000;
  return fmt::format("{:%Y-%m-%d %H:%M} UTC",
                     fmt::gmtime(std::clamp<std::time_t>(seconds_since_1970, 0, year_3000)));
}

std::string verdict_on(const Comparison& comparison) {
  const auto [first, second] = names_of(comparison);
  if (comparison.method == Method::baseline) return baseline_verdict(comparison, second);
  const Totals totals = totals_of(comparison);
  if (totals.problems == 0)
    return fmt::format("No problem has a time on both {} and {}.", first, second);
  const Ratio mean = *totals.means.overall;
  const std::int64_t missing = std::ssize(comparison.problems) - totals.problems;
  const std::string over = fmt::format(
      "over {}{}", counted(totals.problems, "problem"),
      missing > 0 ? fmt::format(", with {} more that only one side or neither ran", missing) : "");
  if (mean.within_noise())
    return fmt::format("{} and {} are equally fast, within the noise of {:.0f}%, {}.", second,
                       first, 100 * mean.noise, over);
  if (mean.value > 1)
    return fmt::format("{} runs {:.2f} times as fast as {}, {}.", second, mean.value, first, over);
  return fmt::format("{} runs at {:.{}f}% of the speed of {}, {}.", second, 100 * mean.value,
                     mean.value < 0.1 ? 1 : 0, first, over);
}

std::string explanation_of(const Comparison& comparison) {
  const auto [first, second] = names_of(comparison);
  const Totals totals = totals_of(comparison);
  if (totals.problems == 0) return "";
  std::string text = fmt::format(
      "The geometric mean of the speed ratios is {}. The weighted total is {} ms on {} and {} ms "
      "on {}, a ratio of {}.",
      ratio_text(totals.means.overall), figure(totals.weighted_us[0] / 1e3), first,
      figure(totals.weighted_us[1] / 1e3), second, ratio_text(totals.weighted));
  if (totals.means.same_kernel) {
    text += fmt::format(
        " Keeping {0} to kernels that {1} can run leaves {2} of its speed; {1} runs those same "
        "kernels at {3}; "
        "and tuning for {1} multiplies that by {4}.",
        first, second, ratio_text(totals.means.features), ratio_text(totals.means.same_kernel),
        ratio_text(totals.means.retuning));
  }
  return text + probe_gaps(comparison, second);
}

std::string method_of(const Comparison& comparison) {
  constexpr std::array pairings{
      "The two are one piece of hardware.",
      "That the two are one piece of hardware is a guess, by vendor and name.",
      "The two are not known to be one piece of hardware."};
  const std::string when =
      fmt::format("on {} at {}", comparison.origin.host, date_text(comparison.origin.at));
  const std::string how =
      comparison.method == Method::alternating ? "Measured in alternation " + when
      : comparison.method == Method::baseline  ? "The baseline's configs ran again " + when
                                               : "The times are those of separate sweeps";
  return fmt::format(
      "{}, by the host's clock. {} A ratio is marked as noise if it is within the two sides' "
      "spreads together, or within {:.0f}%.",
      how, pairings.at(static_cast<std::size_t>(comparison.pairing)), 100 * comparison.least_noise);
}

}  // namespace clsweep
