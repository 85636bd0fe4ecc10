#include "checking/random_cases.hpp"
#include "tests/support/fixtures.hpp"

namespace clsweep {
namespace {

TEST(Winograd, ConformanceDrawsBothFiltersInEveryPassAndWithGroups) {
  for (const char* family : {"winograd-tiled", "winograd-cpu"}) {
    std::set<std::tuple<std::int64_t, Pass, bool>> seen;
    for (std::uint64_t seed = 1; seed <= 150; ++seed) {
      const auto p = std::get<Conv>(
          std::get<Case>(conformance_case(family_named(family), cpu(), seed, 300)).problem);
      seen.emplace(p.y.filter, p.pass, p.groups > 1);
    }
    EXPECT_EQ(seen.size(), 2 * 3 * 2) << family;
  }
}

TEST(Winograd, DeclinesOtherFiltersAndDepthwiseLayers) {
  for (const char* keys :
       {"r=3 s=5", "r=7 s=7", "r=5 s=5 stride=2", "r=5 s=5 dilation=2", "r=5 s=5 groups=8"}) {
    const Problem problem = parse_problem(std::string("conv n=1 c=8 h=20 w=20 k=8 ") + keys);
    EXPECT_TRUE(
        std::holds_alternative<Declined>(family_named("winograd-tiled").offer(problem, gpu())))
        << keys;
  }
}

TEST(Winograd, IsTheDefaultForAWideLayerWithA5x5Filter) {
  const Problem problem = parse_problem("conv n=32 c=128 h=32 w=32 k=128 r=5 s=5 pad=2");
  for (const Device& device : {gpu(), cpu()}) {
    EXPECT_THAT(offers_for(built_in_families(), problem, device).front().family->name(),
                HasSubstr("winograd"));
  }
}

}  // namespace
}  // namespace clsweep
