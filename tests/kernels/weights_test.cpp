// Weights of another type, scales and activations, through each kind of kernel that takes them.
#include "kernels/gemm/qmma/qmma.hpp"
#include "tests/kernels/conforming.hpp"

namespace clsweep {
namespace {

class Format : public testing::TestWithParam<std::string> {
 public:
  [[nodiscard]] static std::string product(const std::string& rest) {
    return fmt::format("gemm n=43 k={} btype={} tb=1 {}", GetParam().ends_with("_k") ? 512 : 160,
                       GetParam(), rest);
  }
};

TEST_P(Format, IsDecodedInLanesAsItLiesAndOncePrepared) {
  expect_right("cpu", product("m=2 const=b"), {{"ROWS", 2}, {"VECTORS", 1}, {"BLOCK_K", 96}});
  expect_right("cpu", product("m=9 type=f16"), {{"ROWS", 4}, {"VECTORS", 2}, {"SPLIT_K", 2}});
}

TEST_P(Format, IsDecodedForAMatrixUnit) {
  const auto family = gemm::gemm_family(gemm::plain_qmma_core());
  OnDevice on({family});
  for (const char* rest : {"m=11 type=f16 const=b", "m=3 type=bf16 bias=1"}) {
    const Problem problem = parse_problem(product(rest));
    on.expect_right(
        {problem,
         padded_call(problem, 3, 1),
         true,
         family->name(),
         {{"WARPS_N", 1}, {"WARPS_K", 1}, {"STRIPS", 2}, {"BANDS", 2}, {"SPLIT_K", 1}}});
  }
}

TEST_P(Format, IsPreparedInLittleMoreRoomThanAFileGivesIt) {
  const Problem problem =
      parse_problem("gemm m=1 n=576 k=1536 tb=1 type=f16 const=b btype=" + GetParam());
  for (const Device& device : {gpu(), cpu()}) {
    std::set<std::pair<PreparedAs, std::int64_t>> copies;
    for (const auto& [family, offer] : offers_for(built_in_families(), problem, device)) {
      const Call call =
          family->preparation(problem, dense_call(problem), device, offer.default_config)
              .value()
              .call;
      copies.emplace(call.prepared, call.prepared_bytes);
    }
    ASSERT_EQ(copies.size(), 1) << "all families share one";
    EXPECT_LE(copies.begin()->second, 1.01 * tensor(problem, Role::b).bytes());
  }
}

INSTANTIATE_TEST_SUITE_P(Weights, Format, testing::Values("q8_0", "q4_0", "q5_0", "q4_k", "q6_k"),
                         [](const auto& format) { return format.param; });

TEST(Weights, GoThroughTheMatrixUnitAtAnySize) {
  expect_conformance(gemm::gemm_family(gemm::plain_qmma_core()), 4);
}

TEST(Weights, GoThroughEveryPortableFamily) {
  for (const char* family : {"tiled", "skinny", "registers", "plain"}) {
    expect_right(family, "gemm m=7 n=21 k=256 type=bf16 btype=q4_k tb=1 const=b");
    expect_right(family, "gemm m=7 n=21 k=37 btype=f16 layout=col");
  }
  expect_right("cpu", "gemm m=7 n=53 k=37 btype=bf16 tb=1 const=b");
  expect_right("cpu", "gemm m=7 n=21 k=64 btype=q5_0 layout=col const=b");
}

TEST(Weights, AreRefusedWithTheCause) {
  for (const auto& [keys, cause] : {std::pair{"k=48 btype=q4_0 tb=1", "k=48 is no multiple of 32"},
                                    {"k=128 btype=q4_k tb=1", "no multiple of 256"},
                                    {"k=32..64 btype=q8_0 tb=1", "k takes no range"},
                                    {"k=32 btype=q8_0", "needs tb=1"},
                                    {"k=32 btype=q8_0 layout=col tb=1", "needs tb=0"},
                                    {"k=32 btype=f16 type=bf16", "needs type=f32"},
                                    {"k=32 btype=q4_0 type=i8 tb=1", "f32, f16 or bf16"},
                                    {"k=32 type=i8 scale=1", "out=i8, f32 or f16"}}) {
    EXPECT_THAT([text = std::string("gemm m=1 n=1 ") + keys] { parse_range(text); },
                fails_with(cause));
  }
  EXPECT_EQ(to_string(parse_problem("gemm m=1 n=1 k=1 btype=F16 type=f16")),
            "gemm m=1 n=1 k=1 type=f16");
}

TEST(Weights, LendNoConfigToAnotherType) {
  const Problem plain = parse_problem("gemm m=8 n=64 k=64 tb=1"),
                coded = parse_problem("gemm m=8 n=64 k=64 tb=1 btype=q4_0");
  EXPECT_NE(kind_of(plain), kind_of(coded));
  EXPECT_EQ(distance(plain, coded), std::nullopt);
}

TEST(Scales, TurnIntegerSumsIntoRealOutputs) {
  expect_right("cpu", "gemm m=9 n=43 k=70 type=i8 out=f32 scale=1 bias=1 act=gelu");
  expect_right("registers", "gemm m=9 n=43 k=70 type=i8 out=f16 scale=1 bias=1 layout=col",
               {{"SPLIT_K", 2}});
}

// The checks' inputs give sums of either infinity.
TEST(Activations, AreRightOutToTheInfinities) {
  for (const std::string name : {"gelu", "silu", "gelu_tanh", "leaky_relu", "hardswish", "mish"}) {
    expect_right("plain", "gemm m=40 n=40 k=3 act=" + name);
    expect_right("dots", "gemm m=40 n=40 k=3 tb=1 act=" + name, {{"STREAMED", 1}, {"KEPT", 1}});
  }
  expect_right("plain", "gemm m=40 n=40 k=3 type=f64 act=mish");
}

TEST(TransposedConvolution, TakesItsBiasAndActivationInTheSameCall) {
  const std::string layer =
      "conv n=2 c=6 h=11 w=9 k=8 groups=2 pad=1 pass=bwd-data bias=1 act=leaky_relu ";
  expect_right("implicit-cpu", layer + "r=4 s=4 stride=2 layout=nhwc");
  expect_right("implicit-registers", layer + "r=3 s=5 stride=2x3");
  expect_right("winograd-cpu", layer + "r=3 s=3 const=filter");
}

}  // namespace
}  // namespace clsweep
