#include "tuner/own/expression.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <random>

#include "os/error.hpp"

namespace clsweep::own {
namespace {

const Values values{{"a", 7}, {"b", -3}, {"zero", 0}};

std::optional<std::int64_t> value_of(const std::string& text) {
  return Expression("key", text)(values);
}

TEST(Expression, ReadsAsInC) {
  EXPECT_EQ(value_of("zero || a"), 1);
  EXPECT_EQ(value_of("1 || 0 && 0"), 1);
  EXPECT_EQ(value_of("!a + 1"), 1);
  EXPECT_EQ(value_of("a --b"), 4);
  EXPECT_EQ(value_of("a / 2 * 2 + b % 2"), 5);
  EXPECT_EQ(value_of("65536 * 65536 * a"), std::int64_t{7} << 32);
  EXPECT_EQ(value_of("if(a > 1, round_up(a, 4), 0) + ceil_div(a, 2)"), 12);
}

TEST(Expression, HasNoValueWhereCWouldHaveNone) {
  EXPECT_EQ(value_of("a / zero"), std::nullopt);
  EXPECT_EQ(value_of("round_up(a, zero)"), std::nullopt);
  EXPECT_EQ(value_of("9223372036854775807 + a"), std::nullopt);
}

TEST(Expression, RefusesAllElse) {
  for (const char* text : {"", "a +", "(a", "a)", "a b", "a = 1", "1.5", "'a'", "a; b", "a ? 1 : 2",
                           "random()", "SELECT 1", "a /* b */", "a, b", "min()", "ceil_div(a)"}) {
    EXPECT_THAT([&] { value_of(text); },
                testing::ThrowsMessage<InputError>(testing::HasSubstr("'key'")))
        << text;
  }
}

std::pair<std::string, std::int64_t> random_expression(std::mt19937& random, int depth) {
  if (depth == 0) {
    const auto& [name, value] = *std::next(values.begin(), random() % 3);
    return {name, value};
  }
  const auto [left, x] = random_expression(random, depth - 1);
  const auto [right, y] = random_expression(random, depth - 1);
  const std::vector<std::pair<std::string, std::int64_t>> forms{
      {"({} + {})", x + y},
      {"({} - {})", x - y},
      {"({} * {})", x * y},
      {"({} < {})", x < y},
      {"({} != {})", x != y},
      {"({} && {})", x != 0 && y != 0},
      {"(!{} || {})", x == 0 || y != 0},
      {"min({}, {})", std::min(x, y)},
      {"({} / max({}, 1))", x / std::max<std::int64_t>(y, 1)}};
  const auto& [form, value] = forms[random() % forms.size()];
  return {fmt::format(fmt::runtime(form), left, right), value};
}

TEST(Expression, AgreesWithTheCompiler) {
  std::mt19937 random(1);
  for (int round = 0; round < 500; ++round) {
    const auto [text, value] = random_expression(random, round % 5);
    EXPECT_EQ(value_of(text), value) << text;
  }
}

}  // namespace
}  // namespace clsweep::own
