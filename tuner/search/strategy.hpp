#pragma once

#include <memory>

#include "os/text.hpp"
#include "tuner/search/history.hpp"

namespace clsweep {

enum class StrategyKind : std::uint8_t { model, random, exhaustive };
inline constexpr Names<StrategyKind, 3> strategy_names{{"model", "random", "exhaustive"}};

// Picks the next point of one space.
class Strategy {
 public:
  Strategy() = default;
  Strategy(const Strategy&) = delete;
  Strategy& operator=(const Strategy&) = delete;
  virtual ~Strategy() = default;

  // An open point; nothing once there is none.
  virtual std::optional<Point> next(const History& history, std::mt19937_64& random) = 0;

  // One that differs from an observed point only in launch parameters, and so needs no build.
  virtual std::optional<Point> next_without_build(const History& /*history*/,
                                                  std::mt19937_64& /*random*/) {
    return std::nullopt;
  }
};

std::unique_ptr<Strategy> exhaustive_strategy();
std::unique_ptr<Strategy> random_strategy();
std::unique_ptr<Strategy> model_strategy(const Space& space);

}  // namespace clsweep
