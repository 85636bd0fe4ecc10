#include "checking/random_cases.hpp"
#include "tests/kernels/conforming.hpp"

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

// The limit is three quarters of what the whole batch needs, so its three images go in slices of
// two and one.
void expect_right_in_slices(const std::string& family, const std::string& keys,
                            const Config& changes) {
  OnDevice on;
  const std::string text = "conv n=3 c=4 k=6 " + keys;
  const Problem problem = parse_problem(text);
  const Config config = winner_for(on.device(), text, family, 1, changes).subject.config;
  Call call = padded_call(problem, 3, 1);
  const Plan whole = family_named(family).plan(problem, call, on.device(), config);
  call.scratch_limit = (whole.scratch_bytes + whole.image_bytes()) * 3 / 4;
  const Plan sliced = family_named(family).plan(problem, call, on.device(), config);
  EXPECT_EQ(sliced.launches.size(), 2 * whole.launches.size() - 1) << text;
  on.expect_right({problem, call, true, family, config});
}

TEST(Winograd, TakesTheBatchInSlicesToKeepWithinAScratchLimit) {
  for (const char* family : {"winograd-tiled", "winograd-cpu"}) {
    expect_right_in_slices(family, "h=381 w=379 r=3 s=3 pad=1 bias=1 act=relu", {{"TILE", 2}});
    expect_right_in_slices(family, "h=500 w=504 r=3 s=3 pass=bwd-data layout=nhwc groups=2",
                           {{"TILE", 4}});
    expect_right_in_slices(family, "h=381 w=390 r=5 s=5 pad=2 pass=bwd-filter type=f16", {});
  }
}

TEST(Winograd, DeclinesALimitThatOnlySmallSlicesWouldKeep) {
  const std::string text = "conv n=64 c=64 h=56 w=56 k=64 r=3 s=3 pad=1";
  const Problem problem = parse_problem(text);
  const Config config = winner_for(gpu(), text, "winograd-tiled", 1, {}).subject.config;
  const auto plan_within = [&](std::int64_t bytes) {
    Call call = dense_call(problem);
    call.scratch_limit = bytes;
    return family_named("winograd-tiled").plan(problem, call, gpu(), config);
  };
  EXPECT_LE(plan_within(64 << 20).scratch_bytes, 64 << 20);
  EXPECT_THAT([&] { plan_within(16 << 20); }, fails_with<Declined>("scratch memory"));
}

}  // namespace
}  // namespace clsweep
