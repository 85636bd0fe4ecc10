#include "db/lineup.hpp"
#include "db/misses.hpp"
#include "db/range_ranking.hpp"
#include "tests/tuner/simulation.hpp"
#include "tuner/ranges/range_map.hpp"

namespace clsweep {
namespace {

const Range lengths = parse_range("gemm m=1..1024 n=512 k=512");
constexpr std::int64_t step_at = 96;

// X=2 is the fastest up to the step, and X=4 past it.
class Ranges : public testing::Test {
 public:
  Simulation device;
  Store store = Store::empty();

  Ranges() {
    device.time_us = [](const Case& subject) {
      const int best = sizes_of(subject.problem)[0] <= step_at ? 2 : 4;
      const double least = 20 + flops(subject.problem) / 1e6;
      return least *
             (subject.family == "slow" ? 10 : 1 + std::abs(subject.config.at("X") - best) / 4.0);
    };
  }

  static Problem with_rows(std::int64_t m) { return lengths.at({m, 512, 512, 1}); }
  [[nodiscard]] Choice served(std::int64_t m) const {
    return rank(store, device.families, device.device, with_rows(m)).choices.front();
  }
  TunedProblem tune() { return device.run(store, {WorkloadEntry::of(lengths)}).problems.at(0); }
};

TEST_F(Ranges, FindsTheStepAndServesEverySize) {
  const Result result = tune().result.value();
  EXPECT_TRUE(result.is_tuned());
  EXPECT_LE(result.parts.size(), 4);
  for (std::int64_t m = 1; m <= 1024; ++m) {
    const Choice choice = served(m);
    ASSERT_EQ(choice.config.at("X"), m <= step_at ? 2 : 4) << m;
    ASSERT_TRUE(choice.is_tuned()) << m;
  }
  EXPECT_EQ(served(97).match, Match::nearest);
  EXPECT_EQ(served(97).range, to_string(lengths));
  EXPECT_EQ(served(1025).range, "");
}

TEST(RangeOfWeights, TakesOnlyConfigsThatShareOneCopy) {
  const Range range = parse_range("gemm m=1..512 n=1024 k=1024 tb=1 const=b");
  const Device processor = cpu();
  const auto winner = [&](const char* family) {
    return offer_of(family, range.at(range.least), processor).default_config;
  };
  RangeMap map(range, built_in_families(), processor, PreparedAs::panels);
  map.enter_winner(family_named("dots"), winner("dots"), false, true);
  EXPECT_TRUE(map.parts().empty());
  map.enter_winner(family_named("cpu"), winner("cpu"), false, true);
  EXPECT_FALSE(map.parts().empty());

  const Store store = Store::empty();
  const Lineup lineup =
      lineup_for(store, built_in_families(), processor, range.largest,
                 rank(store, built_in_families(), processor, range.largest).choices);
  ASSERT_EQ(
      rank(store, built_in_families(), processor, range.at(range.least)).choices.front().family,
      "dots");
  EXPECT_EQ(lineup.choices_for(range.at(range.least)).front().family, "cpu");
}

TEST_F(Ranges, AConfigThatWasWrongAnywhereServesNowhere) {
  tune();
  const Choice choice = served(700);
  store.record(Trial{.subject = {device.device.target, to_string(with_rows(333)), choice.family,
                                 choice.family_hash, choice.config},
                     .outcome = Outcome::wrong,
                     .origin = here_and_now()});
  EXPECT_NE(served(700).config, choice.config);
  EXPECT_FALSE(is_tuned(store, device.families, device.device, lengths));
  EXPECT_TRUE(served(50).is_tuned());
}

TEST_F(Ranges, AWinnerThatFailsOnOddShapesIsLeftOut) {
  device.fault = [](const Request& r) {
    const bool fails = r.action == Action::check && r.subject.config.at("X") == 4 &&
                       sizes_of(r.subject.problem)[0] % 2 == 1;
    return fails ? std::optional(Report{Outcome::wrong}) : std::nullopt;
  };
  tune();
  for (const std::int64_t m : {97, 333, 1023}) EXPECT_NE(served(m).config.at("X"), 4) << m;
}

TEST_F(Ranges, ServeAfterTheKernelsHaveChangedAndAreDue) {
  tune();
  device.families = toy_families({.name = "fast", .hash = "v2"});
  EXPECT_EQ(served(700).config.at("X"), 4);
  EXPECT_EQ(served(700).match, Match::related);
  EXPECT_TRUE(tuned_ranges(store, device.families, device.device).at(0).due);
  tune();
  EXPECT_TRUE(served(700).is_tuned());
  EXPECT_FALSE(tuned_ranges(store, device.families, device.device).at(0).due);
}

TEST_F(Ranges, ClearTheMissesThatTheyCover) {
  store.merge(device.device);
  for (const std::int64_t m : {3, 50, 77, 200, 333, 901, 2000})
    add_miss(store, device.device.target, with_rows(m), 2);
  const auto claimed = claim_misses(store, device.device.target, 5, 60, Folding::on);
  ASSERT_EQ(claimed.size(), 1);
  EXPECT_EQ(claimed[0].problem, "gemm m=3..2000 n=512 k=512");
  EXPECT_EQ(claimed[0].calls, 14);
  tune();
  const auto left = list_misses(store, std::nullopt, 100);
  ASSERT_EQ(left.size(), 1);
  EXPECT_EQ(left[0].problem, to_string(with_rows(2000)));
}

TEST_F(Ranges, TakeThePlaceOfProblemsThatAreTooMany) {
  Workload workload;
  for (std::int64_t m = 5; m < 500; m += 3) workload.push_back({with_rows(m)});
  const SweepSummary summary = device.run(store, workload);
  ASSERT_EQ(summary.folded.size(), 1);
  EXPECT_EQ(to_string(summary.folded[0].entry.range()), "gemm m=5..497 n=512 k=512");
  for (const TunedProblem& tuned : summary.problems) EXPECT_TRUE(tuned.result.value().is_tuned());

  workload.resize(8);
  store = Store::empty();
  EXPECT_THAT(device.run(store, workload).folded, testing::IsEmpty());
  EXPECT_EQ(served(8).match, Match::exact);
}

TEST(Stalling, ASweepThatGainsNothingEndsEarlyAndSaysSo) {
  Simulation device;
  Store store = Store::empty();
  device.device = cpu();
  device.families = built_in_families();
  device.options.budget_seconds = 400;
  device.fault = [&](const Request& request) {
    device.pass(request.action == Action::attempt ? 2.5 : 0);
    return std::nullopt;
  };
  device.time_us = [](const Case&) { return 100.0; };
  device.run(store, Gemm{.m = 512, .n = 512, .k = 512});
  EXPECT_LT(device.seconds(), 250);
  EXPECT_THAT(device.warnings, testing::Contains(HasSubstr("gain")));
}

}  // namespace
}  // namespace clsweep
