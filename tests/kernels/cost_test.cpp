#include <cstdlib>

#include "db/proofs.hpp"
#include "db/ranking.hpp"
#include "db/serving.hpp"
#include "tests/support/fixtures.hpp"

namespace clsweep {
namespace {

Choice untuned_choice(const std::string& problem, const Device& device,
                      const Store& store = Store::empty()) {
  return rank(store, built_in_families(), device, parse_problem(problem)).choices.front();
}

const std::string half_product = "gemm m=3000 n=4096 k=4096 tb=1 type=bf16";

TEST(MatrixDefaults, FollowTheDriverUntilAProofOrAVariable) {
  EXPECT_EQ(untuned_choice(half_product, gpu()).family, "wgmma");
  EXPECT_EQ(untuned_choice(half_product, gpu("H100", "535.183")).family, "mma");
  const Device later = gpu("H100", "595.10");
  EXPECT_EQ(untuned_choice(half_product, later).family, "mma");

  Store store = Store::empty();
  store.merge(later);
  const Problem in_bf16 = proof_problems(family_named("wgmma"), later).at(1);
  Trial proof = trial_of(winner_for(later, to_string(in_bf16), "wgmma", 1));
  store.record(proof);
  EXPECT_EQ(untuned_choice(half_product, later, store).family, "mma");
  proof.checked = true;
  store.record(proof);
  EXPECT_EQ(untuned_choice(half_product, later, store).family, "wgmma");
  EXPECT_EQ(untuned_choice("gemm m=3000 n=4096 k=4096 tb=1 type=i8", later, store).family, "mma");
  EXPECT_EQ(untuned_choice(half_product, gpu("H100", "596.1"), store).family, "mma");

  setenv(matrix_defaults_variable, "0", 1);
  EXPECT_EQ(untuned_choice(half_product, gpu()).family, "tiled");
  unsetenv(matrix_defaults_variable);
}

TEST(MatrixDefaults, AreWithheldOnceTheyHaveBeenWrong) {
  Store store = Store::empty();
  store.merge(gpu());
  store.record(trial_of(winner_for(gpu(), half_product, "wgmma", 1), Outcome::wrong));
  EXPECT_EQ(untuned_choice(half_product, gpu(), store).family, "mma");
}

TEST(MatrixDefaults, TensorMapsCountStridesAsTheDriverDoes) {
  const auto text_for = [](const char* driver) {
    const Problem problem = parse_problem(half_product);
    const Device device = gpu("H100", driver);
    return family_named("wgmma")
        .plan(problem, dense_call(problem), device,
              offer_of("wgmma", problem, device).default_config)
        .launches.back()
        .program.text;
  };
  EXPECT_THAT(text_for("550.54"), HasSubstr("#define STRIDE_UNIT 16"));
  EXPECT_THAT(text_for("555.42"), HasSubstr("#define STRIDE_UNIT 1\n"));
}

TEST(CostModel, SplitsAlongKOnlyWhereTilesAreFew) {
  EXPECT_GT(untuned_choice("gemm m=64 n=64 k=65536", gpu()).config.at("SPLIT_K"), 8);
  EXPECT_EQ(untuned_choice("gemm m=8192 n=8192 k=1024", gpu()).config.at("SPLIT_K"), 1);
  Device small = gpu();
  small.compute_units = 4;
  EXPECT_GT(untuned_choice("gemm m=512 n=512 k=8192", gpu()).config.at("SPLIT_K"),
            untuned_choice("gemm m=512 n=512 k=8192", small).config.at("SPLIT_K"));
}

TEST(CostModel, GivesADepthwiseLayerToItsOwnFamily) {
  for (const std::string rest : {"", "pass=bwd-data", "pass=bwd-data type=f16"}) {
    const auto problem = "conv n=32 c=96 h=112 w=112 k=96 r=3 s=3 stride=2 pad=1 groups=96 " + rest;
    EXPECT_EQ(untuned_choice(problem, gpu()).family, "depthwise") << rest;
  }
}

TEST(CostModel, GivesEveryPointATimeThatGrowsWithTheWork) {
  std::mt19937_64 random(4);
  const auto size = [&] { return static_cast<std::int64_t>(1 + random() % (1U << random() % 13)); };
  for (const Device& device : {gpu(), cpu(32), cpu(64)}) {
    for (int i = 0; i < 40; ++i) {
      const Gemm problem{size(), size(), size(), 1, static_cast<Type>(random() % 4)};
      Gemm more = problem;
      more.batch = 64;
      for (const auto& [family, offer] : offers_for(built_in_families(), problem, device)) {
        SCOPED_TRACE(family->name() + ": " + to_string(Problem(problem)));
        const Config config = offer.space.config_of(offer.space.sample(random).value_or(
            offer.space.point_of(offer.default_config).value()));
        const double us = offer.estimate_of(config);
        EXPECT_TRUE(us > 0 && std::isfinite(us)) << us;
        EXPECT_GE(offer_of(family->name(), more, device).estimate_of(config), us);
      }
    }
  }
}

// A large GPU needs more, since each tile fills its last wave at only some sizes.
TEST(CostModel, ARangeRunsFewProgramsUntuned) {
  const Store store = Store::empty();
  for (const auto& [device, text, most] :
       {std::tuple{gpu(), "gemm m=1..4096 n=5120 k=3072 tb=1 type=bf16", 15},
        {cpu(), "gemm m=1..512 n=640 k=640 tb=1", 10},
        {cpu(), "conv n=1 c=64 h=1 w=100..50000 k=64 r=1 s=7", 10}}) {
    const Range range = parse_range(text);
    std::set<std::string> programs;
    for (const Sizes& sizes : sizes_throughout(range.box(), 300)) {
      const Problem problem = range.at(sizes);
      const Serving serving =
          first_that_accepts(rank(store, built_in_families(), device, problem).choices, problem,
                             dense_call(problem), device);
      for (const Launch& launch : serving.plan.launches) programs.insert(launch.program.key());
    }
    EXPECT_LE(programs.size(), most) << text;
  }
}

TEST(CostModel, ChoosesTheNeighbourWhoseTilesFit) {
  const Device device = gpu();
  Store store = Store::empty();
  store.merge(device);
  const Winner small = winner_for(device, "gemm m=64 n=16896 k=4096 tb=1 type=f16", "mma", 50);
  const Winner large = winner_for(device, "gemm m=128 n=16896 k=4096 tb=1 type=f16", "mma", 70);
  store.save(small);
  store.save(large);
  const Problem past_the_edge = parse_problem("gemm m=68 n=16896 k=4096 tb=1 type=f16");
  const Offer offer = offer_of("mma", past_the_edge, device);
  ASSERT_LT(offer.estimate_of(large.subject.config), offer.estimate_of(small.subject.config));
  Families only = built_in_families();
  std::erase_if(only, [](const auto& family) { return family->name() != "mma"; });
  const Choice choice = rank(store, only, device, past_the_edge).choices.front();
  EXPECT_EQ(choice.match, Match::nearest);
  EXPECT_LE(offer.estimate_of(choice.config), offer.estimate_of(large.subject.config));
}

TEST(ConstantOperand, ItsWinnerServesTheSameProblemWithoutTheKey) {
  Store store = Store::empty();
  store.merge(cpu());
  store.save(winner_for(cpu(), "gemm m=64 n=64 k=64 const=b", "registers", 5));
  store.save(winner_for(cpu(), "gemm m=32 n=64 k=64", "registers", 5));
  const Choice plain = untuned_choice("gemm m=64 n=64 k=64", cpu(), store);
  EXPECT_EQ(std::pair(plain.family, plain.match),
            std::pair(std::string("registers"), Match::exact));
  const Choice cold = untuned_choice("gemm m=32 n=64 k=64 const=b", cpu(), store);
  EXPECT_EQ(std::pair(cold.family, cold.match),
            std::pair(std::string("registers"), Match::nearest));

  Winner checked_once = winner_for(cpu(), "gemm m=16 n=64 k=64", "plain", 5);
  checked_once.general = false;
  store.save(checked_once);
  EXPECT_NE(untuned_choice("gemm m=16 n=64 k=64 const=b", cpu(), store).family, "plain");
}

}  // namespace
}  // namespace clsweep
