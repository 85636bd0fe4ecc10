#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <random>
#include <string>
#include <vector>

namespace clsweep {

// Parameter values by name, as they are stored and served; and in a space's order, for a search.
using Config = std::map<std::string, int>;
using Point = std::vector<int>;

std::string to_string(const Config& config);

// An integer formula over a space's parameters. A comparison gives 0 or 1.
class Formula {
 public:
  using Function = std::function<std::int64_t(const Point&)>;

  explicit Formula(Function function)
      : function_(std::make_shared<Function>(std::move(function))) {}
  Formula(std::int64_t constant) : constant_(constant) {}

  static Formula of_parameter(std::size_t index) {
    Formula formula(0);
    formula.index_ = index;
    return formula;
  }

  std::int64_t operator()(const Point& point) const {
    return index_ ? point[*index_] : function_ ? (*function_)(point) : constant_;
  }
  [[nodiscard]] double real(const Point& point) const {
    return static_cast<double>((*this)(point));
  }

 private:
  std::shared_ptr<const Function>
      function_;  // shared, since formulas are built from copies of others
  std::optional<std::size_t> index_;
  std::int64_t constant_ = 0;
};

Formula operator+(const Formula& a, const Formula& b);
Formula operator-(const Formula& a, const Formula& b);
Formula operator*(const Formula& a, const Formula& b);
Formula operator/(const Formula& a, const Formula& b);
Formula operator%(const Formula& a, const Formula& b);
Formula operator<=(const Formula& a, const Formula& b);
Formula operator>=(const Formula& a, const Formula& b);
Formula operator==(const Formula& a, const Formula& b);
Formula operator||(const Formula& a, const Formula& b);
Formula operator&&(const Formula& a, const Formula& b);
Formula ceil_div(const Formula& a, const Formula& b);

// The configs of one family for one problem on one device.
class Space {
 public:
  struct Parameter {
    std::string name;
    std::vector<int> values;
    bool needs_build = true;
  };

  // A parameter is compiled in. A launch parameter is not, so changing it costs no build.
  Formula parameter(std::string name, std::vector<int> values);
  Formula launch_parameter(std::string name, std::vector<int> values);

  // A config that breaks a requirement cannot run. One that breaks a preference runs correctly, but
  // is not worth a trial.
  void require(std::string name, Formula holds);
  void prefer(std::string name, Formula holds);

  // Leaves only these points, as in a recorded space.
  void restrict_to(std::vector<Point> points);

  [[nodiscard]] const std::vector<Parameter>& parameters() const { return parameters_; }
  // Its place in a point. Throws if there is none of that name.
  [[nodiscard]] std::size_t index_of(std::string_view name) const;
  [[nodiscard]] Config config_of(const Point& point) const;
  // Nothing unless the config gives each parameter one of its values, and names no other.
  [[nodiscard]] std::optional<Point> point_of(const Config& config) const;

  // Why the config cannot run; nothing if it can.
  [[nodiscard]] std::optional<std::string> objection(const Config& config) const;
  [[nodiscard]] bool can_run(const Point& point) const;
  [[nodiscard]] bool worth_trying(const Point& point) const;

  // A random point worth trying, found without listing the space. Nothing if they are too rare.
  std::optional<Point> sample(std::mt19937_64& random) const;
  // Every point worth trying, one after another. Start with an empty one.
  [[nodiscard]] std::optional<Point> after(Point point) const;
  // Any values, whatever the constraints say.
  Point draw(std::mt19937_64& random) const;

 private:
  struct Constraint {
    std::string name;
    Formula holds;
  };

  std::vector<Parameter> parameters_;
  std::vector<Constraint> requirements_;
  std::vector<Constraint> preferences_;
  std::vector<Point> listed_;  // sorted; empty unless restricted
};

}  // namespace clsweep
