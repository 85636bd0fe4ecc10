#include <fmt/core.h>

#include "kernels/fold.hpp"
#include "tests/support/fixtures.hpp"

namespace clsweep {
namespace {

Box random_box(std::mt19937_64& random) {
  Box box{};
  for (std::size_t axis = 0; axis < max_axes; ++axis) {
    box.least[axis] = 1 + static_cast<std::int64_t>(random() % (1U << random() % 7));
    const bool varies = random() % 2 == 0;
    box.most[axis] =
        box.least[axis] + (varies ? static_cast<std::int64_t>(random() % (1U << random() % 8)) : 0);
  }
  return box;
}

std::vector<std::string> folded_text(const std::vector<std::string>& lines) {
  std::vector<WorkloadEntry> entries;
  entries.reserve(lines.size());
  for (const std::string& line : lines) entries.push_back(parse_entries(line).at(0));
  std::vector<std::string> texts;
  for (const Folded& folded : fold(entries)) texts.push_back(to_string(folded.entry));
  return texts;
}

TEST(RangeNotation, PrintsAsItParses) {
  for (const char* text :
       {"gemm m=1..4096 n=4096 k=4096", "gemm m=2..9 n=3..8 k=7 batch=1..4",
        "gemm m=8 n=8 k=8 tb=1 const=b", "conv n=1 c=4 h=1 w=100..50000 k=4 r=1 s=3 const=filter"})
    EXPECT_EQ(to_string(parse_range(text)), text);
  EXPECT_EQ(to_string(parse_range("gemm m=5..5 n=2 k=3")), "gemm m=5 n=2 k=3");
  std::mt19937_64 random(1);
  for (int i = 0; i < 200; ++i) {
    const Range range = Range::of(Gemm{}, random_box(random));
    EXPECT_EQ(parse_range(to_string(range)), range);
  }
}

TEST(RangeNotation, NamesTheKeyAtFault) {
  for (const auto& [text, key] : {std::pair{"gemm m=9..3 n=1 k=1", "m"},
                                  {"gemm m=1 n=0..3 k=1", "n"},
                                  {"gemm m=1 n=1 k=4..", "k"},
                                  {"gemm m=1 n=1 k=1..2..3", "k"},
                                  {"conv n=1 c=1..4 h=8 w=8 k=4 r=3 s=3", "c"},
                                  {"gemm m=1 n=1 k=1 const=c", "const"}})
    EXPECT_THAT([given = text] { parse_range(given); }, fails_with(key)) << text;
  EXPECT_THROW(parse_range("conv n=1 c=4 h=8 w=1..9 k=4 r=3 s=3"), InputError);
  EXPECT_THROW(parse_range("conv n=1 c=4 h=8 w=8 k=4 r=3 s=3 pass=bwd-filter const=filter"),
               InputError);
  EXPECT_THAT([] { parse_problem("gemm m=1..4 n=1 k=1"); }, fails_with("range"));
}

TEST(RangeCells, CoverTheirBoxOnceHoweverTheyAreJoined) {
  std::mt19937_64 random(2);
  for (int i = 0; i < 100; ++i) {
    const Box box = random_box(random);
    const Cells cells(box, 40);
    ASSERT_LE(cells.size(), 40);
    Cells::Labels labels(cells.size());
    for (auto& label : labels) label = random() % 2;
    const auto joined = cells.joined(labels);
    double count = 0;
    for (const auto& entry : joined) count += entry.first.count();
    EXPECT_EQ(count, box.count());
    for (std::size_t cell = 0; cell < cells.size(); ++cell) {
      const auto has_it = [&](const auto& entry) {
        return entry.first.holds(cells[cell]) && entry.second == labels[cell];
      };
      EXPECT_EQ(std::ranges::count_if(joined, has_it), 1);
    }
    for (const auto& sample : {sizes_throughout(box, 200), landmarks_of(box)}) {
      EXPECT_THAT(sample, testing::IsSupersetOf({box.most}));
      EXPECT_THAT(sample, testing::IsSupersetOf({box.least}));
      for (const Sizes& sizes : sample) EXPECT_TRUE(box.holds(sizes));
    }
  }
}

TEST(Folding, JoinsWhatDiffersInOneOrTwoSizes) {
  std::vector<std::string> lines{"gemm m=7 n=7 k=7 type=f16"};
  for (const int length : {12, 5, 40, 33, 9, 21}) {
    lines.push_back(fmt::format("gemm m={} n=384 k=384 count=2", length));
    lines.push_back(fmt::format("gemm m={0} n={0} k=32 batch=12", length));
    lines.push_back(fmt::format("gemm m={0} n={0} k={0}", length + 100));
  }
  const auto texts = folded_text(lines);
  EXPECT_THAT(texts, testing::IsSupersetOf(
                         {"gemm m=7 n=7 k=7 type=f16", "gemm m=5..40 n=384 k=384 count=12",
                          "gemm m=5..40 n=5..40 k=32 batch=12 count=6", "gemm m=105 n=105 k=105"}));
  EXPECT_EQ(texts.size(), 9);
  lines.resize(16);
  EXPECT_EQ(folded_text(lines), lines);
}

TEST(Folding, LosesNoProblemAndNoCall) {
  std::mt19937_64 random(3);
  std::set<Problem> problems;
  const auto size = [&](unsigned values) {
    return static_cast<std::int64_t>(1 + random() % values);
  };
  while (problems.size() < 400)
    problems.insert(Gemm{.m = size(50), .n = size(9), .k = size(4), .batch = size(3)});
  std::vector<WorkloadEntry> entries;
  entries.reserve(problems.size());
  for (const Problem& problem : problems) entries.push_back({problem, size(5)});
  std::set<std::size_t> seen;
  const auto all = fold(entries);
  for (const auto& [entry, members] : all) {
    std::int64_t calls = 0;
    for (const std::size_t i : members) {
      EXPECT_TRUE(seen.insert(i).second);
      EXPECT_TRUE(entry.range().box().holds(sizes_of(entries[i].problem)));
      calls += entries[i].count;
    }
    EXPECT_EQ(entry.count, calls);
  }
  EXPECT_EQ(seen.size(), entries.size());
  EXPECT_LT(all.size(), entries.size() / 2);
}

}  // namespace
}  // namespace clsweep
