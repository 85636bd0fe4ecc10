#include "tests/fuzz/properties.hpp"

namespace clsweep::fuzz {
namespace {

TEST(Fuzz, Problems) {
  std::mt19937 random(1);
  int valid = 0;
  for (const std::string& seed : problem_seeds()) {
    for (int i = 0; i < 1000; ++i) {
      const std::string text = mutated(mutated(seed, random), random);
      ASSERT_NO_THROW(valid += check_problem(text) ? 1 : 0) << text;
    }
  }
  EXPECT_GT(valid, 50);
}

TEST(Fuzz, Requests) {
  std::mt19937 random(1);
  Daemon daemon;
  std::set<unsigned> statuses;
  for (const std::string& seed : request_seeds()) {
    ASSERT_EQ(daemon.check_request(seed) / 100, 2) << seed;
    for (int i = 0; i < 80; ++i) {
      const std::string text = mutated(seed, random);
      ASSERT_NO_THROW(statuses.insert(daemon.check_request(text))) << text;
    }
  }
  EXPECT_THAT(statuses, testing::IsSupersetOf({200, 202, 400, 403, 404, 415}));
}

}  // namespace
}  // namespace clsweep::fuzz
