#include "db/ranking.hpp"

#include "tests/support/fixtures.hpp"

namespace clsweep {
namespace {

constexpr const char* square = "gemm m=1024 n=1024 k=1024 type=f16";
constexpr const char* beside = "gemm m=1100 n=1000 k=1000 type=f16";

class Ranking : public testing::Test {
 public:
  Store store = Store::empty();

  Winner add(const Device& device, const Winner& winner) {
    store.merge(device);
    store.save(winner);
    return winner;
  }
  Winner add(const std::string& problem, const std::string& family, double time,
             const Config& changes = {}) {
    return add(gpu(), winner_for(gpu(), problem, family, time, changes));
  }
  [[nodiscard]] std::vector<Choice> choices(const std::string& problem,
                                            const Device& device = gpu()) const {
    return rank(store, built_in_families(), device, parse_problem(problem)).choices;
  }
  [[nodiscard]] std::string first(const std::string& problem, const Device& device = gpu()) const {
    const Choice choice = choices(problem, device).front();
    return std::string(match_names[choice.match]) + " " + choice.family;
  }
};

TEST_F(Ranking, FallsFromExactThroughNearestAndRelatedToDefault) {
  EXPECT_EQ(first(square), "default tiled");
  add(square, "wgmma", 10);
  add(square, "registers", 15);
  EXPECT_EQ(first(square), "exact wgmma");
  EXPECT_EQ(choices(square)[1].family, "registers");
  EXPECT_EQ(first(beside), "nearest wgmma");
  EXPECT_FALSE(choices(beside).front().timing);
  // Tensor cores have not been shown to work under the new driver.
  EXPECT_EQ(first(square, gpu("NVIDIA H200", "590")), "related registers");
  EXPECT_EQ(first(square, cpu()), "default cpu");
  EXPECT_EQ(first("gemm m=1024 n=1024 k=1024"), "default tiled");
  EXPECT_EQ(first("gemm m=1 n=1024 k=1024 type=f16 tb=1"), "default skinny");
}

TEST_F(Ranking, TakesTheCloserShape) {
  add("gemm m=256 n=256 k=256", "tiled", 1, {{"BAND", 1}});
  add("gemm m=2048 n=2048 k=2048", "tiled", 100, {{"BAND", 4}});
  EXPECT_EQ(choices("gemm m=300 n=300 k=300").front().config.at("BAND"), 1);
  EXPECT_EQ(choices("gemm m=1500 n=1500 k=1500").front().config.at("BAND"), 4);
}

TEST_F(Ranking, AWinnerServesOtherShapesOnlyOnceCheckedOnThem) {
  Winner winner = winner_for(gpu(), square, "mma", 10);
  winner.general = false;
  add(gpu(), winner);
  EXPECT_EQ(first(square), "exact mma");
  EXPECT_EQ(first(beside), "default tiled");
}

TEST_F(Ranking, AnOldKernelsWinnerIsOnlyAStartingPoint) {
  Winner winner = winner_for(gpu(), square, "mma", 10);
  winner.subject.family_hash = "old";
  add(gpu(), winner);
  EXPECT_EQ(first(square), "default tiled");
  EXPECT_EQ(starting_points(store, gpu(), parse_problem(square)).at(0).config,
            winner.subject.config);
  EXPECT_EQ(starting_points(store, gpu("NVIDIA A100"), parse_problem(beside)).size(), 1);
}

TEST_F(Ranking, NeverServesWhatFailedOrLiesOutsideTheSpace) {
  store.save(trial_of(add(square, "mma", 10), Outcome::wrong));
  add(square, "wgmma", 5, {{"STAGES", 99}});
  EXPECT_EQ(first(square), "default tiled");
  EXPECT_EQ(first(beside), "default tiled");
  store.save(trial_of(winner_for(gpu(), square, "tiled", 1), Outcome::crashed));
  EXPECT_EQ(first(square), "default registers");
  for (const char* family : {"registers", "plain"})
    store.save(trial_of(winner_for(gpu(), square, family, 1), Outcome::wrong));
  EXPECT_THAT([&] { return first(square); }, fails_with<Declined>("every kernel"));
}

}  // namespace
}  // namespace clsweep
