#include "kernels/space.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace clsweep {
namespace {

template <typename Operation>
Formula combined(const Formula& a, const Formula& b, Operation operation) {
  return Formula([a, b, operation](const Point& point) {
    return static_cast<std::int64_t>(operation(a(point), b(point)));
  });
}

}  // namespace

std::string to_string(const Config& config) {
  std::string text;
  for (const auto& [name, value] : config) {
    text += fmt::format("{}{}={}", text.empty() ? "" : " ", name, value);
  }
  return text;
}

Formula operator+(const Formula& a, const Formula& b) { return combined(a, b, std::plus()); }
Formula operator-(const Formula& a, const Formula& b) { return combined(a, b, std::minus()); }
Formula operator*(const Formula& a, const Formula& b) { return combined(a, b, std::multiplies()); }
Formula operator/(const Formula& a, const Formula& b) { return combined(a, b, std::divides()); }
Formula operator%(const Formula& a, const Formula& b) { return combined(a, b, std::modulus()); }
Formula operator<=(const Formula& a, const Formula& b) { return combined(a, b, std::less_equal()); }
Formula operator>=(const Formula& a, const Formula& b) { return b <= a; }
Formula operator==(const Formula& a, const Formula& b) { return combined(a, b, std::equal_to()); }
Formula operator||(const Formula& a, const Formula& b) { return combined(a, b, std::logical_or()); }
Formula operator&&(const Formula& a, const Formula& b) {
  return combined(a, b, std::logical_and());
}
Formula ceil_div(const Formula& a, const Formula& b) { return (a + b - 1) / b; }

Formula Space::parameter(std::string name, std::vector<int> values) {
  parameters_.push_back({std::move(name), std::move(values)});
  return Formula::of_parameter(parameters_.size() - 1);
}

Formula Space::launch_parameter(std::string name, std::vector<int> values) {
  Formula value = parameter(std::move(name), std::move(values));
  parameters_.back().needs_build = false;
  return value;
}

void Space::require(std::string name, Formula holds) {
  requirements_.push_back({std::move(name), std::move(holds)});
}

void Space::prefer(std::string name, Formula holds) {
  preferences_.push_back({std::move(name), std::move(holds)});
}

void Space::restrict_to(std::vector<Point> points) {
  listed_ = std::move(points);
  std::ranges::sort(listed_);
}

std::size_t Space::index_of(std::string_view name) const {
  const auto found = std::ranges::find(parameters_, name, &Parameter::name);
  if (found == parameters_.end()) throw std::logic_error("no parameter " + std::string(name));
  return static_cast<std::size_t>(found - parameters_.begin());
}

Config Space::config_of(const Point& point) const {
  Config config;
  for (std::size_t i = 0; i < parameters_.size(); ++i) config[parameters_[i].name] = point[i];
  return config;
}

std::optional<Point> Space::point_of(const Config& config) const {
  if (config.size() != parameters_.size()) return std::nullopt;
  Point point;
  for (const Parameter& parameter : parameters_) {
    const auto given = config.find(parameter.name);
    if (given == config.end() || std::ranges::count(parameter.values, given->second) == 0) {
      return std::nullopt;
    }
    point.push_back(given->second);
  }
  return point;
}

std::optional<std::string> Space::objection(const Config& config) const {
  const auto point = point_of(config);
  if (!point) return "its parameters or their values are not the family's";
  for (const auto& [name, holds] : requirements_) {
    if (holds(*point) == 0) return "it breaks the rule that " + name;
  }
  return std::nullopt;
}

bool Space::can_run(const Point& point) const {
  if (!listed_.empty() && !std::ranges::binary_search(listed_, point)) return false;
  return std::ranges::all_of(requirements_, [&](const auto& c) { return c.holds(point) != 0; });
}

bool Space::worth_trying(const Point& point) const {
  return can_run(point) &&
         std::ranges::all_of(preferences_, [&](const auto& c) { return c.holds(point) != 0; });
}

std::optional<Point> Space::sample(std::mt19937_64& random) const {
  if (!listed_.empty()) return listed_[random() % listed_.size()];
  constexpr int max_draws = 20'000;
  for (int i = 0; i < max_draws; ++i) {
    if (Point point = draw(random); worth_trying(point)) return point;
  }
  return std::nullopt;
}

std::optional<Point> Space::after(Point point) const {
  if (!listed_.empty()) {
    const auto next = std::ranges::upper_bound(listed_, point);
    return next == listed_.end() ? std::nullopt : std::optional(*next);
  }
  if (point.empty()) {
    for (const Parameter& parameter : parameters_) point.push_back(parameter.values.front());
    if (worth_trying(point)) return point;
  }
  for (std::size_t digit = 0; digit < point.size();) {
    const auto& values = parameters_[digit].values;
    const auto next = std::ranges::find(values, point[digit]) + 1;
    const bool carries = next == values.end();
    point[digit] = carries ? values.front() : *next;
    digit = carries ? digit + 1 : 0;
    if (!carries && worth_trying(point)) return point;
  }
  return std::nullopt;
}

Point Space::draw(std::mt19937_64& random) const {
  Point point;
  point.reserve(parameters_.size());
  for (const Parameter& parameter : parameters_) {
    point.push_back(parameter.values[random() % parameter.values.size()]);
  }
  return point;
}

}  // namespace clsweep
