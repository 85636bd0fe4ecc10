#include "reports/page/charts.hpp"

#include <fmt/core.h>

#include <cmath>

#include "kernels/notation.hpp"
#include "reports/escaping.hpp"
#include "reports/wording.hpp"

namespace clsweep {
namespace {

constexpr double width = 1160;
constexpr std::size_t colours = 4;

// Logarithmic, from one whole power of its base to another.
class Axis {
 public:
  Axis(const std::vector<double>& values, double base, double start, double end)
      : base_(base), start_(start), end_(end) {
    const auto [least, most] = std::ranges::minmax(values);
    low_ = static_cast<int>(std::floor(power_of(least)));
    high_ = std::max(low_ + 1, static_cast<int>(std::ceil(power_of(most))));
  }

  double operator()(double value) const {
    return start_ + (end_ - start_) * (std::clamp<double>(power_of(value), low_, high_) - low_) /
                        (high_ - low_);
  }

  [[nodiscard]] std::vector<double> ticks() const {
    std::vector<double> all;
    for (int power = low_; power <= high_; ++power) all.push_back(std::pow(base_, power));
    return all;
  }

 private:
  [[nodiscard]] double power_of(double value) const {
    return std::log2(std::clamp(value, 1e-9, 1e9)) / std::log2(base_);
  }

  double base_;
  double start_;
  double end_;
  int low_;
  int high_;
};

class Drawing {
 public:
  void text(double x, double y, std::string_view anchor, const std::string& words,
            std::string_view kind = "") {
    svg_ += fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}" class="{}">{}</text>)", x,
                        y, anchor, kind, html_text(words));
  }

  void line(double x1, double y1, double x2, double y2, std::string_view kind) {
    svg_ += fmt::format(R"(<line x1="{:.1f}" y1="{:.1f}" x2="{:.1f}" y2="{:.1f}" class="{}"/>)", x1,
                        y1, x2, y2, kind);
  }

  // `note` shows under the pointer.
  void shape(std::string_view tag, const std::string& geometry, std::size_t side,
             const std::string& note, bool faint = false) {
    svg_ += fmt::format(R"(<{0} {1} class="side{2}{3}"><title>{4}</title></{0}>)", tag, geometry,
                        side % colours, faint ? " noise" : "", html_text(note)) +
            '\n';
  }

  void legend(double x, const std::vector<std::string>& names, std::size_t first_side) {
    for (std::size_t side = first_side; side < names.size(); ++side) {
      shape("rect", fmt::format(R"(x="{:.1f}" y="3" width="10" height="10")", x), side,
            names[side]);
      text(x + 15, 12, "start", names[side]);
      x += 40 + 7 * static_cast<double>(names[side].size());
    }
  }

  [[nodiscard]] Chart finished(const std::string& caption, double height) const {
    return {caption,
            fmt::format("<svg viewBox=\"0 0 {} {}\" role=\"img\" aria-label=\"{}\">\n{}</svg>\n",
                        width, height, html_text(caption), svg_)};
  }

 private:
  std::string svg_;
};

std::vector<std::string> side_names(std::span<const Comparison> comparisons) {
  std::vector<std::string> names{names_of(comparisons.front())[0]};
  for (const Comparison& comparison : comparisons) names.push_back(names_of(comparison)[1]);
  return names;
}

// Operations for each byte of the problem's tensors.
double intensity(const Problem& problem) {
  double bytes = 0;
  for (const Role role : tensor_roles) {
    const Tensor shape = tensor(problem, role);
    bytes += shape.bytes();
  }
  return flops(problem) / bytes;
}

}  // namespace

Chart ratio_chart(std::span<const Comparison> comparisons) {
  constexpr double labels = 470;
  constexpr double bar = 11;
  constexpr double top = 44;
  const auto names = side_names(comparisons);
  std::vector<double> ratios{0.6, 1.6};
  for (const Comparison& comparison : comparisons) {
    for (const ComparedProblem& row : comparison.problems) {
      if (const auto ratio = comparison.ratio(row.own[0], row.own[1]))
        ratios.push_back(ratio->value);
    }
  }
  const Axis x(ratios, 2, labels + 50, width - 90);
  const auto& rows = comparisons.front().problems;
  const double pitch = bar * static_cast<double>(comparisons.size()) + 7;
  const double bottom = top + pitch * static_cast<double>(rows.size());

  Drawing drawing;
  drawing.legend(labels + 50, names, 1);
  for (const double tick : x.ticks()) {
    drawing.line(x(tick), top - 6, x(tick), bottom, tick == 1 ? "even" : "grid");
    drawing.text(x(tick), top - 10, "middle",
                 tick < 1 ? fmt::format("1/{:g}", 1 / tick) : fmt::format("{:g}", tick), "axis");
  }
  for (std::size_t i = 0; i < rows.size(); ++i) {
    double y = top + pitch * static_cast<double>(i);
    drawing.text(labels, y + pitch / 2, "end", to_string(rows[i].problem));
    for (std::size_t side = 1; side <= comparisons.size(); ++side, y += bar) {
      const Comparison& comparison = comparisons[side - 1];
      const auto& [first, second] = comparison.problems.at(i).own;
      const auto ratio = comparison.ratio(first, second);
      if (!ratio) {
        drawing.text(x(1) + 5, y + bar - 2, "start",
                     std::string(outcome_names[first.timing ? second.outcome : first.outcome]),
                     "axis");
        continue;
      }
      const double end = x(ratio->value);
      drawing.shape(
          "rect",
          fmt::format(R"(x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{}")", std::min(end, x(1)), y,
                      std::max(1.0, std::abs(end - x(1))), bar - 2),
          side, names[side] + ": " + ratio_text(ratio), ratio->within_noise());
      const bool slower = ratio->value < 1;
      drawing.text(end + (slower ? -5 : 5), y + bar - 2, slower ? "end" : "start",
                   ratio_text(ratio), "axis");
    }
  }
  return drawing.finished(fmt::format("Speed on each problem, where {} is 1", names[0]),
                          bottom + 4);
}

Chart roofline_chart(std::span<const Comparison> comparisons) {
  constexpr double bottom = 400;
  const auto names = side_names(comparisons);
  // The first side is drawn from the first comparison alone.
  const auto source = [&](std::size_t side) {
    return std::pair<const Comparison&, std::size_t>(comparisons[side == 0 ? 0 : side - 1],
                                                     side == 0 ? 0 : 1);
  };
  std::vector<double> intensities{10};
  std::vector<double> rates;
  for (std::size_t side = 0; side < names.size(); ++side) {
    const auto [comparison, half] = source(side);
    for (const ComparedProblem& row : comparison.problems) {
      intensities.push_back(intensity(row.problem));
      if (const auto& timing = row.own[half].timing)
        rates.push_back(gflops(row.problem, timing->time_us));
    }
    const auto& probes = comparison.sides[half].probes;
    if (probes.contains("arithmetic")) rates.push_back(probes.at("arithmetic"));
  }
  if (rates.empty()) rates.push_back(1);
  const Axis x(intensities, 10, 80, width - 30);
  const Axis y(rates, 10, bottom, 30);

  Drawing drawing;
  drawing.legend(180, names, 0);
  drawing.text(72, 12, "end", "GFLOP/s", "axis");
  drawing.text(width / 2, bottom + 36, "middle", "operations for each byte of the tensors", "axis");
  for (const double tick : x.ticks()) {
    drawing.line(x(tick), 30, x(tick), bottom, "grid");
    drawing.text(x(tick), bottom + 16, "middle", fmt::format("{:.10g}", tick), "axis");
  }
  for (const double tick : y.ticks()) {
    drawing.line(80, y(tick), width - 30, y(tick), "grid");
    drawing.text(72, y(tick) + 4, "end", fmt::format("{:.10g}", tick), "axis");
  }
  bool has_a_roof = false;
  for (std::size_t side = 0; side < names.size(); ++side) {
    const auto [comparison, half] = source(side);
    const auto& probes = comparison.sides[half].probes;
    if (probes.contains("arithmetic") && probes.contains("bandwidth")) {
      has_a_roof = true;
      const double peak = probes.at("arithmetic");
      const double bandwidth = probes.at("bandwidth");
      std::string points;
      for (double at : {std::max(x.ticks().front(), y.ticks().front() / bandwidth),
                        peak / bandwidth, x.ticks().back()}) {
        at = std::clamp(at, x.ticks().front(), x.ticks().back());
        points += fmt::format("{:.1f},{:.1f} ", x(at), y(std::min(peak, at * bandwidth)));
      }
      drawing.shape("polyline", "points=\"" + points + '"', side, names[side]);
    }
    for (const ComparedProblem& row : comparison.problems) {
      if (!row.own[half].timing) continue;
      const double rate = gflops(row.problem, row.own[half].timing->time_us);
      drawing.shape(
          "circle",
          fmt::format(R"(cx="{:.1f}" cy="{:.1f}" r="4")", x(intensity(row.problem)), y(rate)), side,
          fmt::format("{} on {}: {} GFLOP/s", to_string(row.problem), names[side], figure(rate)));
    }
  }
  return drawing.finished(has_a_roof ? "Roofline. The lines are what the probes reached in f32; "
                                       "caches, Winograd and tensor cores can pass them"
                                     : "Roofline. It has no roofs, since no probes were run",
                          bottom + 44);
}

}  // namespace clsweep
