#include "checking/random_cases.hpp"
#include "tests/support/fixtures.hpp"
#include "worker/conformance.hpp"

namespace clsweep {

TEST(Notation, HasOnePrintedForm) {
  EXPECT_EQ(
      to_string(
          parse_entries(" GEMM,TB=1, K = 3\tn=2 Type=F16 m=1 ta=0 batch=1 name=Ab count=2").at(0)),
      "gemm m=1 n=2 k=3 type=f16 tb=1 count=2 name=Ab");
  EXPECT_EQ(parse_problem("gemm m=1 n=2 k=3 type=i8 out=i32 name=x"),
            parse_problem("gemm m=1 n=2 k=3 type=i8"));
}

TEST(Notation, ErrorsNameTheCause) {
  for (const auto& row : std::vector<std::pair<std::string, std::string>>{
           {"", "unknown operation"},
           {"gem m=1", "'gem'"},
           {"gemm m=1 n=1", "'k' is missing"},
           {"gemm m=1 n=1 k=1 tpye=f16", "unknown key 'tpye'"},
           {"gemm m=0 n=1 k=1", "m=0"},
           {"gemm m=1 n=-1 k=1", "n=-1"},
           {"gemm m=1 n=1 k=1.5", "k=1.5"},
           {"gemm m=1,024 n=1 k=1", "'024'"},
           {"gemm m=99999999999999999999 n=1 k=1", "m=9"},
           {"gemm m= n=1 k=1", "'m' has no value"},
           {"gemm m=1 M=2 n=1 k=1", "'m' is given twice"},
           {"gemm m=1 n=1 k=1 type=i32", "type=i32 must be one of"},
           {"gemm m=1 n=1 k=1 out=i8", "only for type=i8"},
           {"gemm m=1 n=1 k=1 type=i8 act=gelu", "use out=i8"},
           {"gemm m=65536 n=1 k=32768", "A has 2147483648 elements"},
           {"gemm m=2147483647 n=2147483647 k=2147483647 batch=2147483647", "too large"},
           {std::string(2000, 'x'), "at most 1000 bytes"}}) {
    EXPECT_THAT([&] { parse_entries(row.first); }, fails_with(row.second)) << row.first;
  }
}

TEST(Notation, AConvolutionIsPrintedInItsShortestForm) {
  const std::string layer = "conv n=1 c=4 h=9 w=8 k=6 r=3 s=2";
  for (const auto& [given, printed] : std::vector<std::pair<std::string, std::string>>{
           {" stride=1x1 pad=0 dilation=1 groups=1 pass=fwd layout=nchw", ""},
           {" pad=1x1x1x1 stride=2X2", " stride=2 pad=1"},
           {" pad=1x2x1x2 stride=2x1", " stride=2x1 pad=1x2"},
           {" pass=bwd-data groups=2 pad=0x0x1x1", " pad=0x0x1x1 groups=2 pass=bwd-data"}}) {
    EXPECT_EQ(to_string(parse_problem(layer + given)), layer + printed);
  }
  const auto p = std::get<Conv>(parse_problem(layer + " pad=1x2x3x4 stride=5x6 dilation=2x3"));
  EXPECT_EQ(p.y, (Direction{9, 3, 5, 2, 1, 3}));
  EXPECT_EQ(p.x, (Direction{8, 2, 6, 3, 2, 4}));
}

TEST(Notation, AllPassesAreThreeProblemsAndOnlyTheFirstIsFused) {
  const std::string layer = "conv n=1 c=4 h=9 w=8 k=6 r=3 s=2";
  std::vector<std::string> printed;
  for (const WorkloadEntry& entry : parse_entries(layer + " pass=all bias=1 act=relu count=2"))
    printed.push_back(to_string(entry));
  EXPECT_THAT(printed, testing::ElementsAre(layer + " bias=1 act=relu count=2",
                                            layer + " pass=bwd-data count=2",
                                            layer + " pass=bwd-filter count=2"));
  EXPECT_THAT([&] { parse_problem(layer + " pass=all"); }, fails_with("three problems"));
}

TEST(Notation, AnImpossibleConvolutionNamesTheKey) {
  for (const auto& row : std::vector<std::pair<std::string, std::string>>{
           {"r=8 s=3 pad=1", "r=8 with dilation=1 spans 8, but h=5 with pad is only 7"},
           {"r=3 s=3 dilation=1x3", "s=3 with dilation=3 spans 7"},
           {"r=3 s=3 groups=4", "groups=4 must divide c=4 and k=6"},
           {"r=3 s=3 pass=bwd-filter bias=1", "'bias' is only for pass=fwd"},
           {"r=3 s=3 pass=bwd-filter act=relu", "'act' is only for pass=fwd"},
           {"r=3 s=3 type=f64", "type=f64 is not for conv"},
           {"r=3 s=3 stride=0", "stride=0"},
           {"r=3 s=3 pad=1x1x1", "pad=1x1x1"},
           {"r=3 s=3 tb=1", "unknown key 'tb'"},
           {"r=3", "'s' is missing"}}) {
    EXPECT_THAT([&] { parse_problem("conv n=1 c=4 h=5 w=5 k=6 " + row.first); },
                fails_with(row.second));
  }
}

TEST(Notation, RandomProblemsSurviveARoundTripAndDamageIsNeverMisread) {
  std::mt19937_64 random(1);
  const std::string letters("0123456789=, mnk-x\0\xff", 20);
  for (std::uint64_t seed = 0; seed < 4000; ++seed) {
    const Family& family = family_named(seed % 2 == 0 ? "plain" : "naive");
    const Problem problem = std::get<Case>(conformance_case(family, gpu(), seed, 300)).problem;
    std::string text = to_string(problem);
    ASSERT_EQ(parse_problem(text), problem) << text;
    text[random() % text.size()] = letters[random() % letters.size()];
    try {
      const Problem other = parse_problem(text);
      ASSERT_EQ(parse_problem(to_string(other)), other) << text;
    } catch (const InputError& error) {
      ASSERT_STRNE(error.what(), "");
    }
  }
}

TEST(Problem, MustFitTheDevice) {
  Device small = cpu();
  small.max_buffer_bytes = 1 << 20;
  small.extensions.clear();
  EXPECT_NO_THROW(require_fit(parse_problem("gemm m=512 n=512 k=512"), small));
  EXPECT_THAT([&] { require_fit(parse_problem("gemm m=1 n=1024 k=512"), small); },
              fails_with("B takes 2 MiB"));
  EXPECT_THAT([&] { require_fit(parse_problem("gemm m=1 n=1 k=1 type=f64"), small); },
              fails_with("cl_khr_fp64"));
}

TEST(Call, MatricesOfCMayInterleaveButNotOverlap) {
  const Problem problem = parse_problem("gemm m=4 n=8 k=2 batch=3");
  Call call = dense_call(problem);
  call[Role::c] = {.ld = 24, .stride = 8};
  EXPECT_NO_THROW(validate(problem, call));
  call[Role::c].stride = 9;
  EXPECT_THAT([&] { validate(problem, call); }, fails_with("overlap"));
  call[Role::c] = {.ld = 7, .stride = 100};
  EXPECT_THAT([&] { validate(problem, call); }, fails_with("C: the leading dimension 7"));
}

}  // namespace clsweep
