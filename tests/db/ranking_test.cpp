#include "db/ranking.hpp"

#include "kernels/versions.hpp"
#include "tests/support/fixtures.hpp"

namespace clsweep {
namespace {

constexpr const char* square = "gemm m=1024 n=1024 k=1024 type=f16";
constexpr const char* beside = "gemm m=1020 n=1000 k=1000 type=f16";

class Ranking : public testing::Test {
 public:
  Store store = Store::empty();

  // These tests are about what happens where matrix units serve only as winners.
  Ranking() { setenv(matrix_defaults_variable, "0", 1); }
  ~Ranking() override { unsetenv(matrix_defaults_variable); }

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

TEST_F(Ranking, AnOlderKernelsWinnerServesWhereItPassed) {
  Winner winner = winner_for(gpu(), square, "mma", 10);
  const Config whole = winner.subject.config;
  winner.subject.family_hash = "old";
  winner.subject.config.erase("BAND");
  add(gpu(), winner);
  add(square, "registers", 15);
  EXPECT_EQ(first(square), "related mma");
  EXPECT_EQ(choices(square).front().config, whole);
  EXPECT_EQ(choices(square).front().family_hash, family_named("mma").hash());
  EXPECT_TRUE(all_results(store, built_in_families(), gpu()).at(0).due);
  EXPECT_EQ(first(beside), "related mma");
  EXPECT_EQ(first(square, gpu("NVIDIA H200", "590")), "related registers");
  EXPECT_EQ(starting_points(store, gpu("NVIDIA A100"), parse_problem(beside)).size(), 2);
}

TEST_F(Ranking, TodaysWinnerIsLentBeforeAnOlderKernelsWhateverTheirTimes) {
  Winner older = winner_for(gpu(), square, "mma", 5);
  older.subject.family_hash = "old";
  add(gpu(), older);
  add(square, "mma", 10, {{"STAGES", 2}, {"WARPS_M", 1}});
  EXPECT_EQ(first(beside), "nearest mma");
}

TEST_F(Ranking, AnOlderKernelsWinnerIsOnlyDueIfItNeedsAProofOrLeftTheSpace) {
  Winner unproved = winner_for(gpu(), square, "mma", 10);
  unproved.subject.family_hash = "old.99";
  Winner outside = winner_for(gpu(), square, "tiled", 10, {{"TILE_K", 3}});
  outside.subject.family_hash = "old";
  add(gpu(), unproved);
  add(gpu(), outside);
  EXPECT_EQ(first(square), "default tiled");
  EXPECT_TRUE(all_results(store, built_in_families(), gpu()).at(0).due);
}

TEST_F(Ranking, AnotherReleaseGetsTheWinnersThatItEarned) {
  Winner earned = winner_for(gpu(), square, "mma", 10);
  earned.subject.family_hash = "old";
  earned.subject.config.erase("BAND");
  add(gpu(), earned);
  add(square, "mma", 9, {{"STAGES", 4}});
  Versions versions = versions_of(built_in_families());
  versions["mma"] = versions["tiled"] = "old";
  const auto theirs = [&](const char* problem) {
    return rank(store, as_in_release(built_in_families(), parse_versions(to_string(versions))),
                gpu(), parse_problem(problem))
        .choices;
  };
  for (const auto& [problem, match] : {std::pair{square, Match::exact}, {beside, Match::nearest}}) {
    const Choice choice = theirs(problem).front();
    EXPECT_EQ(std::tuple(choice.family_hash, choice.config, choice.match),
              std::tuple("old", earned.subject.config, match));
  }
  // It would drop today's default of tiled, and must not be left with a slower family's.
  const auto untuned = theirs("gemm m=1024 n=1024 k=1024");
  ASSERT_EQ(untuned.size(), 1);
  EXPECT_EQ(untuned.front().family_hash, family_named("tiled").hash());
}

TEST_F(Ranking, AnEmptyChoiceOfFamiliesSaysWhy) {
  const Families only_cpu{built_in_families().at(3)};
  EXPECT_THAT([&] { rank(store, only_cpu, cpu(), Conv()); },
              fails_with<Declined>("it is for another operation"));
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
