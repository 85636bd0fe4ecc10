#include "tuner/search/search.hpp"

#include "tests/support/fixtures.hpp"
#include "tuner/sweep/allocation.hpp"

namespace clsweep {
namespace {

// 8^10 points, with one fastest in the interior.
Space bowl_space() {
  Space space;
  for (const char name : std::string("abcdefghi"))
    space.parameter({name}, {1, 2, 4, 8, 16, 32, 64, 128});
  space.launch_parameter("j", {1, 2, 4, 8, 16, 32, 64, 128});
  return space;
}

double bowl_time(const Point& point) {
  double time = 1;
  for (std::size_t i = 0; i < point.size(); ++i)
    time += std::pow(std::log2(point[i]) - static_cast<double>(1 + i % 6), 2) / 20;
  return time;
}

TEST(Search, TheModelBeatsChanceInABillionPoints) {
  const Space space = bowl_space();
  const auto best_after_100 = [&](StrategyKind kind, std::uint64_t seed) {
    Search search({&space}, kind, seed);
    double best = 1e9;
    for (int i = 0; i < 100; ++i) {
      const Candidate candidate = search.propose().value();
      search.observe(candidate, bowl_time(candidate.point));
      best = std::min(best, bowl_time(candidate.point));
    }
    return best;
  };
  for (std::uint64_t seed = 1; seed <= 3; ++seed) {
    EXPECT_LT(best_after_100(StrategyKind::model, seed), 1.3);
    EXPECT_GT(best_after_100(StrategyKind::random, seed), 1.4);
  }
}

TEST(Search, EveryStrategyVisitsEachValidPointOnce) {
  Space space;
  const auto a = space.parameter("a", {1, 2, 3, 4, 5, 6});
  const auto b = space.parameter("b", {0, 1, 2, 3, 4, 5});
  space.require("a is at least b", a >= b);
  for (const auto kind : {StrategyKind::model, StrategyKind::random, StrategyKind::exhaustive}) {
    Search search({&space, &space}, kind, 1);
    std::set<Candidate> seen;
    while (const auto candidate = search.propose()) {
      EXPECT_TRUE(seen.insert(*candidate).second);
      EXPECT_GE(candidate->point[0], candidate->point[1]);
      // Some stay pending, and some fail.
      if (seen.size() % 7 != 0)
        search.observe(*candidate,
                       seen.size() % 3 == 0 ? std::nullopt : std::optional(candidate->point[0]));
    }
    EXPECT_EQ(seen.size(), 2 * 26);
  }
}

TEST(Search, EffortGoesToTheFasterFamily) {
  const Space space = bowl_space();
  Search search({&space, &space}, StrategyKind::model, 1);
  search.suggest({1, Point(10, 8)});
  std::array<int, 2> trials{};
  for (int i = 0; i < 60; ++i) {
    const Candidate candidate = search.propose().value();
    search.observe(candidate, bowl_time(candidate.point) * (candidate.space == 0 ? 3 : 1));
    ++trials.at(candidate.space);
  }
  EXPECT_GT(trials[1], 50);
}

TEST(Search, CanProposeWithoutABuild) {
  const Space space = bowl_space();
  Search search({&space}, StrategyKind::model, 1);
  search.observe({0, Point(10, 8)}, 1);
  Point point = search.propose_without_build().value().point;
  EXPECT_NE(point.back(), 8);
  point.back() = 8;
  EXPECT_EQ(point, Point(10, 8));
}

TEST(Allocation, FollowsTimeAndRoomButStarvesNone) {
  std::vector<Claim> claims{{1000, 0, 0}, {10, 0, 0}, {1000, 300, 0}};
  for (int i = 0; i < 1000; ++i) ++claims[most_deserving(claims)].seconds_spent;
  EXPECT_GT(claims[0].seconds_spent, 2 * claims[1].seconds_spent);
  EXPECT_GT(claims[0].seconds_spent, 4 * claims[2].seconds_spent);
  EXPECT_GT(claims[1].seconds_spent, 100);
}

}  // namespace
}  // namespace clsweep
