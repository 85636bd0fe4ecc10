// The families for CPU drivers, at the edges that random cases seldom reach.
#include "tests/kernels/conforming.hpp"

namespace clsweep {
namespace {

std::string default_on(const Device& device, const std::string& problem) {
  return offers_for(built_in_families(), parse_problem(problem), device).front().family->name();
}

TEST(Dots, SumRowsThatEndBeforeAtOrAfterAWholeVector) {
  for (const int streams_a : {0, 1}) {
    for (const char* k : {"3", "8", "13", "517"}) {
      expect_right("dots", std::string("gemm m=7 n=19 tb=1 k=") + k,
                   {{"STREAM_A", streams_a},
                    {"STREAMED", 4},
                    {"KEPT", 3},
                    {"WIDTH", 8},
                    {"PREFETCH", 1},
                    {"BLOCK_K", 256}});
    }
  }
}

TEST(Direct, CopiesImagesWithEveryKindOfStride) {
  for (const char* keys : {"r=3 s=3 pad=4", "r=7 s=5 stride=2 pad=3 dilation=2x1",
                           "r=2 s=4 stride=3 dilation=1x2", "r=11 s=11 stride=4 pad=2 groups=3"}) {
    expect_right("direct-cpu", std::string("conv n=2 c=3 h=23 w=45 k=9 ") + keys,
                 {{"BLOCK_N", 32}});
  }
}

TEST(SimdFamilies, AreTheDefaultsForTheirOwnShapes) {
  for (const Device& device : {cpu(32), cpu(64)}) {
    EXPECT_EQ(default_on(device, "gemm m=1 n=3000 k=1000 tb=1"), "dots");
    EXPECT_EQ(default_on(device, "gemm m=12 n=3000 k=1000 tb=1"), "dots");
    EXPECT_EQ(default_on(device, "gemm m=900 n=900 k=48 tb=1"), "cpu");
    EXPECT_EQ(default_on(device, "conv n=4 c=3 h=160 w=160 k=48 r=5 s=5 stride=2"), "direct-cpu");
    EXPECT_EQ(default_on(device, "conv n=4 c=96 h=40 w=40 k=96 r=3 s=3 groups=96"),
              "depthwise-cpu");
  }
}

TEST(SimdFamilies, DeclineOtherLayoutsAndDevices) {
  const auto reason = [](const char* family, const std::string& problem, const Device& device) {
    return std::string(
        std::get<Declined>(family_named(family).offer(parse_problem(problem), device)).what());
  };
  const std::string product = "gemm m=4 n=64 k=64 ", layer = "conv n=1 c=3 h=9 w=9 k=8 r=3 s=3 ";
  EXPECT_THAT(reason("dots", product, cpu()), HasSubstr("along K"));
  EXPECT_THAT(reason("dots", product + "ta=1 tb=1", cpu()), HasSubstr("along K"));
  EXPECT_THAT(reason("dots", product + "tb=1", gpu()), HasSubstr("not a CPU"));
  EXPECT_THAT(reason("direct-cpu", layer + "layout=nhwc", cpu()), HasSubstr("nchw"));
  EXPECT_THAT(reason("direct-cpu", layer + "pass=bwd-data", cpu()), HasSubstr("fwd"));
  EXPECT_THAT(reason("direct-cpu", layer, gpu()), HasSubstr("not a CPU"));
}

}  // namespace
}  // namespace clsweep
