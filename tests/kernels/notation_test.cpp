#include "tests/support/fixtures.hpp"
#include "tuner/checking/conformance.hpp"

namespace clsweep {

TEST(Notation, HasOnePrintedForm) {
  EXPECT_EQ(
      to_string(parse_entry(" GEMM,TB=1, K = 3\tn=2 Type=F16 m=1 ta=0 batch=1 name=Ab count=2")),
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
    EXPECT_THAT([&] { parse_entry(row.first); }, fails_with(row.second)) << row.first;
  }
}

TEST(Notation, RandomProblemsSurviveARoundTripAndDamageIsNeverMisread) {
  std::mt19937_64 random(1);
  const std::string letters("0123456789=, mnk-x\0\xff", 20);
  for (std::uint64_t seed = 0; seed < 2000; ++seed) {
    const Problem problem =
        std::get<Case>(conformance_case(family_named("plain"), gpu(), seed, 300)).problem;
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
