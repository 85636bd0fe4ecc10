#include "tuner/sweep/spills.hpp"

#include "tests/tuner/simulation.hpp"

namespace clsweep {
namespace {

// Larger tiles are faster, until their sums no longer fit in registers.
class TileFamily final : public Family {
 public:
  TileFamily() : Family(Identity{"tile", "v1"}) {}

 private:
  [[nodiscard]] Answer make_offer(const Problem& /*problem*/,
                                  const Device& /*device*/) const override {
    Offer offer{.default_config = {{"ROWS", 4}, {"COLUMNS", 4}, {"DEPTH", 1}, {"SPLIT", 1}}};
    offer.space.parameter("ROWS", {2, 4, 8, 16, 32});
    offer.space.parameter("COLUMNS", {2, 4, 8, 16, 32});
    offer.space.parameter("DEPTH", {1, 2, 4, 8});
    offer.space.launch_parameter("SPLIT", {1, 2, 4});
    return offer;
  }

  [[nodiscard]] Plan make_plan(const Problem& /*problem*/, const Call& /*call*/,
                               const Device& /*device*/, const Config& config) const override {
    Config built = config;
    built.erase("SPLIT");
    return {{Launch{.program = {to_string(built)}}}};
  }
};

int sums_of(const Case& subject) {
  return subject.config.at("ROWS") * subject.config.at("COLUMNS");
}
bool overflows(const Case& subject) { return sums_of(subject) > 64; }

struct SpillCounts {
  int trials = 0;  // of configs that overflow
  std::vector<std::string> winners;
  std::vector<std::string> all_trials;
};

// Over a few seeds. `penalty` is how many times slower an overflow makes a config.
SpillCounts sweeps_with(double penalty,
                        const std::function<RegisterPressure(const Case&)>& pressure) {
  SpillCounts counts;
  for (std::uint64_t seed = 1; seed <= 3; ++seed) {
    Simulation device;
    device.families = {std::make_shared<TileFamily>()};
    device.options.seed = seed;
    device.options.evaluations = 60;
    device.options.budget_seconds = 1000;
    device.pressure = pressure;
    device.time_us = [&](const Case& subject) {
      const Config& config = subject.config;
      return 1000 * (1 + 2.0 / config.at("ROWS") + 2.0 / config.at("COLUMNS")) *
             (1 + std::abs(config.at("DEPTH") - 4) / 20.0 + config.at("SPLIT") / 50.0) *
             (overflows(subject) ? penalty : 1);
    };
    Store store = Store::empty();
    const TunedProblem tuned = device.run(store, Gemm{.m = 512, .n = 512, .k = 512});
    counts.winners.push_back(to_string(tuned.result.value().choices.front().config));
    for (const Request& request : device.requests) {
      if (request.action != Action::attempt) continue;
      counts.all_trials.push_back(to_string(request.subject.config));
      counts.trials += overflows(request.subject) ? 1 : 0;
    }
  }
  return counts;
}

RegisterPressure says_nothing(const Case& /*subject*/) { return {}; }
RegisterPressure tells_its_spills(const Case& subject) {
  return {.private_bytes = 32 + (overflows(subject) ? 4 * sums_of(subject) : 0)};
}
RegisterPressure lowers_its_limit(const Case& subject) {
  return {.work_items_lost = overflows(subject) ? 512 : 0};
}

TEST(Spills, ConfigsThatSpillGetFewTrialsAndTheBestIsStillFound) {
  const SpillCounts blind = sweeps_with(8, says_nothing);
  for (const auto& pressure : {tells_its_spills, lowers_its_limit}) {
    const SpillCounts told = sweeps_with(8, pressure);
    EXPECT_LT(told.trials, blind.trials * 2 / 3);
    EXPECT_THAT(told.winners, testing::Each("COLUMNS=8 DEPTH=4 ROWS=8 SPLIT=1"));
  }
}

// PoCL gives every kernel the same private memory, and NVIDIA's winners may have some.
TEST(Spills, PrivateMemoryThatDoesNoHarmChangesNothing) {
  const auto as_pocl = [](const Case&) { return RegisterPressure{.private_bytes = 1024}; };
  EXPECT_EQ(sweeps_with(8, as_pocl).all_trials, sweeps_with(8, says_nothing).all_trials);
  EXPECT_EQ(sweeps_with(1, tells_its_spills).all_trials, sweeps_with(1, says_nothing).all_trials);
}

TEST(Spills, OneGoodConfigClearsItsLike) {
  const TileFamily family;
  const Gemm problem;
  Spills spills;
  spills.note(family, problem, {0}, 100);
  for (const std::int64_t bytes : {300, 400, 500}) {
    EXPECT_FALSE(spills.is_hopeless(family, {400}));
    spills.note(family, problem, {bytes}, 900);
  }
  EXPECT_TRUE(spills.is_hopeless(family, {400}));
  EXPECT_FALSE(spills.is_hopeless(family, {130}));
  EXPECT_FALSE(spills.is_hopeless(TileFamily(), {400}));
  int chances = 0;
  for (int i = 0; i < 16; ++i) chances += spills.gets_a_chance(family) ? 1 : 0;
  EXPECT_EQ(chances, 2);
  spills.note(family, problem, {450}, 110);
  EXPECT_FALSE(spills.is_hopeless(family, {400}));
}

}  // namespace
}  // namespace clsweep
