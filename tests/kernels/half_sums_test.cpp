// The key sum=f16.
#include "checking/numbers.hpp"
#include "checking/reference.hpp"
#include "db/ranking.hpp"
#include "kernels/versions.hpp"
#include "tests/support/fixtures.hpp"

namespace clsweep {
namespace {

// The verdict on a product that adds its first `depth` terms in one chain of f16 roundings.
std::string fault_of_f16_chain(const std::string& text, Inputs inputs, std::int64_t depth) {
  const Gemm p = std::get<Gemm>(parse_problem(text));
  const auto reference = make_reference(p, dense_call(p), inputs, {});
  std::vector<double> a(p.m * p.k), b(p.k * p.n);
  decode(Type::f16, reference->contents(Role::a).data(), a);
  decode(Type::f16, reference->contents(Role::b).data(), b);
  auto output = reference->contents(Role::c);
  for (std::int64_t cell = 0; cell < p.m * p.n; ++cell) {
    double sum = 0;
    for (std::int64_t x = 0; x < depth; ++x) {
      const double term = rounded_to(Type::f16, a[cell / p.n * p.k + x] * b[x * p.n + cell % p.n]);
      sum = rounded_to(Type::f16, sum + term);
    }
    encode(Type::f16, reference->alpha() * sum, &output[2 * cell]);
  }
  return reference->judge(output, true).fault;
}

TEST(HalfSums, AreOnlyForF16) {
  const std::string text = "gemm m=1 n=2 k=3 type=f16 sum=f16";
  EXPECT_EQ(to_string(parse_problem(text)), text);
  EXPECT_FALSE(first_release_runs(parse_problem(text)));
  EXPECT_THAT([] { parse_problem("gemm m=1 n=2 k=3 type=bf16 sum=f16"); }, fails_with("type=f16"));
}

TEST(HalfSums, PassOnlyWhereTheyAreAllowedAndADroppedTermStillFails) {
  for (const std::int64_t k : {3, 100, 8000}) {
    const std::string text = "gemm m=12 n=12 type=f16 k=" + std::to_string(k);
    EXPECT_EQ(fault_of_f16_chain(text + " sum=f16", Inputs::real, k), "");
    EXPECT_EQ(fault_of_f16_chain(text + " sum=f16", Inputs::integer, k), "");
    EXPECT_NE(fault_of_f16_chain(text + " sum=f16", Inputs::integer, k - 1), "");
    EXPECT_NE(fault_of_f16_chain(text, Inputs::real, k), "");
  }
}

TEST(HalfSums, ReachAKernelOnlyIfAskedForAndOffered) {
  const auto has_them = [](const std::string& keys, const std::string& extension) {
    Device device = gpu();
    device.extensions = {extension};
    const Problem problem = parse_problem("gemm m=64 n=64 k=64 type=f16 " + keys);
    const Config config = offer_of("registers", problem, device).default_config;
    const Plan plan = family_named("registers").plan(problem, dense_call(problem), device, config);
    return contains(plan.launches.front().program.text, "#define HALF_SUMS 1");
  };
  EXPECT_TRUE(has_them("sum=f16", "cl_khr_fp16"));
  EXPECT_FALSE(has_them("", "cl_khr_fp16"));
  EXPECT_FALSE(has_them("sum=f16", "cl_khr_fp64"));
}

TEST(HalfSums, BorrowWinnersButLendNone) {
  const std::string wide = "gemm m=64 n=64 k=64 type=f16", half = wide + " sum=f16";
  const auto match = [](const std::string& tuned, const std::string& wanted) {
    Store store = Store::empty();
    store.merge(cpu());
    store.save(winner_for(cpu(), tuned, "cpu", 1));
    return rank(store, built_in_families(), cpu(), parse_problem(wanted)).choices.front().match;
  };
  EXPECT_EQ(match(wide, half), Match::nearest);
  EXPECT_EQ(match(half, half), Match::exact);
  EXPECT_EQ(match(half, wide), Match::by_default);
}

}  // namespace
}  // namespace clsweep
