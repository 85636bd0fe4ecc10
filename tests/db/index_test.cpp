#include "db/pages.hpp"
#include "db/ranking.hpp"
#include "db/shape_tree.hpp"
#include "tests/support/fixtures.hpp"

namespace clsweep {
namespace {

Problem random_problem(std::mt19937& random, bool conv) {
  const auto size = [&](int doublings) -> std::int64_t {
    return std::int64_t{1} + random() % (std::uint32_t{1} << (1 + random() % doublings));
  };
  const auto flag = [&] { return random() % 2 == 0; };
  if (!conv) {
    return Gemm{.m = size(13),
                .n = size(13),
                .k = size(13),
                .batch = size(2),
                .layout = flag() ? Layout::row : Layout::column,
                .a_transposed = flag(),
                .b_transposed = flag(),
                .bias = flag() ? Bias::none : Bias::per_row};
  }
  const std::int64_t groups = size(3);
  return Conv{.n = size(5),
              .c = groups * size(7),
              .k = groups * size(7),
              .y = {8 + size(7), size(3), size(2)},
              .x = {8 + size(7), size(3), size(2)},
              .groups = groups,
              .layout = flag() ? ImageLayout::nchw : ImageLayout::nhwc,
              .pass = static_cast<Pass>(random() % 3),
              .bias = flag()};
}

// This fails if distance() changes and the tree's axes do not.
TEST(ShapeTree, AgreesWithMeasuringEveryDistance) {
  std::mt19937 random(1);
  for (const bool conv : {false, true}) {
    std::vector<Problem> problems(1500);
    std::vector<ShapeTree::Item> items;
    for (Problem& problem : problems) {
      problem = random_problem(random, conv);
      items.push_back({&problem, random() % 2 == 0 ? 0 : random() % 100 / 25.0, nullptr});
    }
    const ShapeTree tree(items);
    std::size_t total = 0;
    for (int i = 0; i < 60; ++i) {
      const Problem wanted = random_problem(random, conv);
      std::vector<double> expected;
      for (const auto& item : items) {
        if (const auto gap = distance(wanted, *item.problem))
          expected.push_back(*gap + item.handicap);
      }
      std::ranges::sort(expected);
      std::vector<double> found;
      tree.each_near(wanted, [&](const auto&, double gap) {
        found.push_back(gap);
        return true;
      });
      ASSERT_EQ(found, expected) << to_string(wanted);
      total += found.size();
    }
    EXPECT_GT(total, 1000);
  }
}

TEST(WinnerIndex, FollowsWhatAnotherConnectionChanges) {
  const TemporaryFolder folder;
  Store writer = Store::for_writing(folder / "db");
  const Store reader = Store::for_reading(folder / "db");
  const auto served = [&] {
    return rank(reader, built_in_families(), gpu(), parse_problem("gemm m=300 n=300 k=300"))
        .choices.front();
  };
  EXPECT_EQ(served().match, Match::by_default);
  writer.save(winner_for(gpu(), "gemm m=320 n=320 k=480", "tiled", 1, {{"BAND", 4}}));
  EXPECT_EQ(served().config.at("BAND"), 4);
  const Winner nearer = winner_for(gpu(), "gemm m=300 n=300 k=320", "tiled", 1, {{"BAND", 1}});
  writer.save(nearer);
  EXPECT_EQ(served().config.at("BAND"), 1);
  writer.forget_winner(nearer.subject);
  EXPECT_EQ(served().config.at("BAND"), 4);
  writer.prune({.target = gpu().target});
  EXPECT_EQ(served().match, Match::by_default);
}

TEST(Pages, HoldEachRecordOnce) {
  Store store = Store::empty();
  for (const Device& device : {gpu(), cpu()}) {
    store.merge(device);
    Winner winner = winner_for(device, "gemm m=1 n=1 k=1", "plain", 1);
    for (int i = 0; i < 3000; ++i) {
      winner.subject.problem = "gemm m=" + std::to_string(i) + " n=1 k=1";
      store.save(trial_of(winner, i % 3 == 0 ? Outcome::crashed : Outcome::ok));
      store.save(winner);
    }
  }
  for (int at = 0; at < 3; ++at) {
    store.merge(
        StoredComparison{gpu().target, cpu().target, {"host", at}, std::string(1'500'000, '1')});
  }
  const auto sizes = [&](const Filter& filter) {
    std::array<std::size_t, 3> total{};
    std::string cursor;
    do {
      const Page page = page_at(store, filter, cursor);
      const std::string text = export_text(page.contents);
      EXPECT_LT(text.size(), 4 << 20);
      const Export read = parse_export(text);
      total = {total[0] + read.trials.size(), total[1] + read.winners.size(),
               total[2] + read.comparisons.size()};
      cursor = page.next;
    } while (!cursor.empty());
    return total;
  };
  using testing::ElementsAre;
  EXPECT_THAT(sizes({}), ElementsAre(6000, 6000, 3));
  EXPECT_THAT(sizes({.target = cpu().target, .only_failed_trials = true}),
              ElementsAre(1000, 3000, 3));
  EXPECT_THAT(sizes({.target = cpu().target, .problem = "gemm m=7 n=1 k=1"}), ElementsAre(1, 1, 0));
  EXPECT_THAT([&] { page_at(store, {}, "[]"); }, fails_with("earlier page"));
}

}  // namespace
}  // namespace clsweep
