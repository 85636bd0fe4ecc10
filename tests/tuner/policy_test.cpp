#include "db/findings.hpp"
#include "reports/dashboard/status.hpp"
#include "tests/tuner/simulation.hpp"

namespace clsweep {
namespace {

const Config toy_best{{"X", 4}, {"Y", 3}};
const Config toy_default{{"X", 1}, {"Y", 1}};
const Gemm tuned_shape{.m = 512, .n = 512, .k = 512};
const Gemm near_shape{.m = 600, .n = 512, .k = 512};

class Policy : public testing::Test {
 public:
  Simulation device;
  Store store = Store::empty();

  [[nodiscard]] Result served(const Problem& problem = tuned_shape) const {
    return rank(store, device.families, device.device, problem);
  }
  [[nodiscard]] std::string first(const Problem& problem = tuned_shape) const {
    const Choice choice = served(problem).choices.front();
    return std::string(match_names[choice.match]) + ' ' + choice.family + ' ' +
           to_string(choice.config);
  }
  void fail_with(Outcome outcome, const std::function<bool(const Request&)>& when,
                 const std::string& message = "") {
    device.fault = [=](const Request& request) {
      return when(request) ? std::optional(Report{outcome, message}) : std::nullopt;
    };
  }
  void mend() { fail_with(Outcome::ok, never); }
  [[nodiscard]] std::ptrdiff_t attempts_of(const Config& config) const {
    return std::ranges::count_if(device.requests, [&](const Request& r) {
      return r.action == Action::attempt && r.subject.family == "fast" &&
             r.subject.config == config;
    });
  }
  [[nodiscard]] Subject default_subject() const {
    return {device.device.target, to_string(tuned_shape), "fast", "v1", toy_default};
  }

  static bool never(const Request& /*request*/) { return false; }
  static bool always(const Request& /*request*/) { return true; }
  static bool checks_best(const Request& r) {
    return r.action == Action::check && r.subject.config.at("X") == 4 &&
           r.subject.config.at("Y") == 3;
  }
  static bool on_odd_shapes(const Request& r) {
    return std::get<Gemm>(r.subject.problem).m % 2 == 1;
  }
};

TEST_F(Policy, FindsTheBestAndLendsIt) {
  const TunedProblem tuned = device.run(store, tuned_shape);
  EXPECT_EQ(first(), "exact fast X=4 Y=3");
  EXPECT_EQ(first(near_shape), "nearest fast X=4 Y=3");
  EXPECT_DOUBLE_EQ(tuned.gain_of(served().choices.front()).value().speed_up, 2);
  EXPECT_THAT(device.warnings, testing::IsEmpty());
  EXPECT_EQ(device.run(store, tuned_shape).evaluated, 0);
}

TEST_F(Policy, KeepsToItsBudgetAndStillHoldsFinals) {
  for (const Device& kind : {gpu(), cpu()}) {
    for (const double budget : {3.0, 5.0}) {
      store = Store::empty();
      device.device = kind;
      device.options.budget_seconds = budget;
      device.run(store, tuned_shape);
      EXPECT_LE(device.seconds(), budget);
      EXPECT_GT(device.seconds(), budget / 2);
      EXPECT_THAT(first(near_shape), testing::StartsWith("nearest"));
    }
  }
}

TEST_F(Policy, CheckingKeepsToATenthOfTheBudget) {
  device.options.budget_seconds = 20;
  device.fault = [&](const Request& request) {
    device.pass(request.action == Action::attempt                       ? 0.8
                : request.action == Action::check && request.calls == 1 ? 0.4
                                                                        : 0);
    return std::nullopt;
  };
  const TunedProblem tuned = device.run(store, tuned_shape);
  EXPECT_GT(tuned.evaluated, 10);
  EXPECT_LT(tuned.checking_seconds, 2.1);
}

TEST_F(Policy, TheCostlierProblemGetsMoreAndNoneGetsNothing) {
  device.options.budget_seconds = 10;
  device.fault = [&](const Request& request) {
    device.pass(request.action == Action::attempt ? 0.3 : 0);
    return std::nullopt;
  };
  device.device = cpu();
  const auto tuned =
      device.run(store, {{tuned_shape, 1}, {Gemm{.m = 64, .n = 4096, .k = 512}, 100}}).problems;
  EXPECT_GT(tuned[1].evaluated, 3 * tuned[0].evaluated / 2);
  EXPECT_EQ(served().choices.front().match, Match::exact);
}

TEST_F(Policy, ALongWorkloadStartsWithItsCostliestUntunedProblems) {
  Workload workload;
  for (std::int64_t i = 1; i <= 300; ++i) workload.push_back({Gemm{.m = 2 * i, .n = 64, .k = 64}});
  device.options.budget_seconds = 2;
  device.options.may_fold = false;
  const auto once = device.run(store, workload).problems;
  EXPECT_GT(once.back().evaluated, 0);
  EXPECT_EQ(once.front().evaluated, 0);
  EXPECT_EQ(device.run(store, workload).problems.back().evaluated, 0);
}

TEST_F(Policy, CancelledBuildsAreNotCountedAsTrials) {
  device.options.evaluations = 4;
  device.options.budget_seconds = 13;
  // Builds are so slow at first that the search stops early, with two under way.
  device.build_seconds = 4;
  device.disturbance = [&] {
    if (device.cancelled_builds > 0) device.build_seconds = 0.1;
    return 1;
  };
  EXPECT_EQ(device.run(store, tuned_shape).evaluated, 4);
  EXPECT_EQ(device.cancelled_builds, 2);
}

TEST_F(Policy, NoiseNeitherPicksTheWinnerNorMakesUpAGain) {
  for (std::uint64_t seed = 1; seed <= 3; ++seed) {
    std::mt19937_64 random(seed);
    device.disturbance = [&] {
      return (random() % 4 == 0 ? 5 : 1) * (1 + static_cast<double>(random() % 100) / 3000);
    };
    store = Store::empty();
    const TunedProblem tuned = device.run(store, tuned_shape);
    const Choice winner = served().choices.front();
    const double truth = true_time_us(tuned_shape, "fast", toy_default) /
                         true_time_us(tuned_shape, winner.family, winner.config);
    EXPECT_GT(truth, 1.4);
    EXPECT_NEAR(tuned.gain_of(winner).value().speed_up, truth, 0.05 * truth);
  }
}

TEST_F(Policy, ADefaultThatWasTimedUnderLoadIsNoGain) {
  device.options.evaluations = 1;
  device.disturbance = [&] { return device.requests.size() < 3 ? 11 : 1; };
  double most = 0;
  device.options.on_progress = [&](const SweepProgress& progress) {
    most = std::max(most, progress.speed_up);
  };
  EXPECT_TRUE(
      device.run(store, tuned_shape).gain_of(served().choices.front()).value().is_within_noise());
  EXPECT_EQ(most, 1);
}

TEST_F(Policy, TheDefaultIsStoredWithItsTimeInTheRaces) {
  device.disturbance = [&] {
    const Request& request = device.requests.back();
    return request.action == Action::attempt && request.subject.config == toy_default ? 3 : 1;
  };
  device.run(store, tuned_shape);
  const auto status = dashboard::status_of({store, device.families, device.device}, {tuned_shape});
  EXPECT_DOUBLE_EQ(status.default_us.value() / status.tuned_us.value(), 2);
}

TEST_F(Policy, AWinnerThatProvesSlowerGivesWayToTheDefault) {
  bool examined = false;
  device.disturbance = [&] {
    const Request& request = device.requests.back();
    examined = examined || on_odd_shapes(request);
    return examined && request.subject.config != toy_default ? 3 : 1;
  };
  const TunedProblem tuned = device.run(store, tuned_shape);
  EXPECT_EQ(first(), "exact fast X=1 Y=1");
  EXPECT_EQ(tuned.gain_of(served().choices.front()).value().speed_up, 1);
}

TEST_F(Policy, ThrottlingIsAllowedForAndSaidButItsOwnBuildsAreNotTakenForIt) {
  device.options.budget_seconds = 10;
  device.disturbance = [&] { return device.seconds() > 1 ? 2 : 1; };
  device.run(store, tuned_shape);
  EXPECT_EQ(first(), "exact fast X=4 Y=3");
  EXPECT_THAT(device.warnings, testing::ElementsAre(HasSubstr("2.0 times as slowly")));

  store = Store::empty();
  device.disturbance = [&] {
    return device.seconds() > 1 && device.builds_under_way() > 0 ? 2 : 1;
  };
  device.run(store, tuned_shape);
  EXPECT_THAT(device.warnings, testing::IsEmpty());
}

TEST_F(Policy, AWrongConfigIsSaidAndNeverServedAtAnySize) {
  device.run(store, near_shape);
  fail_with(Outcome::wrong, checks_best, "C[0][0] is 1");
  device.run(store, tuned_shape);
  EXPECT_THAT(device.warnings, testing::Contains(HasSubstr("gave wrong results")));
  for (const Gemm& shape : {tuned_shape, near_shape}) {
    EXPECT_EQ(served(shape).choices.front().match, Match::exact);
    EXPECT_NE(served(shape).choices.front().config, toy_best);
  }
  mend();
  device.run(store, near_shape);
  EXPECT_EQ(attempts_of(toy_best), 0);
  device.options.retry_failed = true;
  device.run(store, near_shape);
  EXPECT_EQ(first(near_shape), "exact fast X=4 Y=3");
}

TEST_F(Policy, AWinnerThatIsWrongOnOddShapesGivesWayToTheNext) {
  fail_with(Outcome::wrong, [](const Request& r) { return checks_best(r) && on_odd_shapes(r); });
  device.run(store, tuned_shape);
  EXPECT_EQ(served(near_shape).choices.front().match, Match::nearest);
  EXPECT_NE(served().choices.front().config, toy_best);
}

TEST_F(Policy, AWinnerThatCannotBeCheckedElsewhereServesOnlyItsOwnShape) {
  for (const Outcome outcome : {Outcome::build_failed, Outcome::timeout}) {
    store = Store::empty();
    fail_with(outcome, on_odd_shapes);
    device.run(store, tuned_shape);
    EXPECT_EQ(first(), "exact fast X=4 Y=3");
    EXPECT_EQ(first(near_shape), "default fast X=1 Y=1");
    EXPECT_THAT(device.warnings,
                testing::Contains(HasSubstr("could not be checked on other shapes")));
  }
}

TEST_F(Policy, PassingFaultsTakeNothingAway) {
  for (const auto& [outcome, message] :
       {std::pair{Outcome::out_of_memory, ""},
        {Outcome::timeout, ""},
        {Outcome::crashed, "the worker ended with signal 9 (Killed)"}}) {
    store = Store::empty();
    fail_with(outcome, always, message);
    device.run(store, tuned_shape);
    EXPECT_EQ(first(), "default fast X=1 Y=1");
    mend();
    device.run(store, tuned_shape);
    EXPECT_EQ(attempts_of(toy_default), 1);
    fail_with(outcome, always, message);
    device.run(store, tuned_shape);
    EXPECT_EQ(first(), "exact fast X=4 Y=3");
    EXPECT_EQ(first(near_shape), "nearest fast X=4 Y=3");
  }
}

TEST_F(Policy, ARefusedBuildHoldsForThatProgramAndNotForTheLastResort) {
  fail_with(Outcome::build_failed, always);
  device.run(store, tuned_shape);
  EXPECT_EQ(first(), "default slow X=1 Y=1");
  EXPECT_EQ(first(near_shape), "default slow X=1 Y=1");
  EXPECT_EQ(first(Gemm{.m = 601}), "default fast X=1 Y=1");
}

TEST_F(Policy, AFamilyThatOnlyFailsIsDroppedAndOneThatIsNotPortableAtOnce) {
  for (const bool portable : {true, false}) {
    store = Store::empty();
    device.families = toy_families({.name = "fast", .portable = portable});
    fail_with(Outcome::crashed, [](const Request& r) {
      return r.action == Action::attempt && r.subject.family == "fast";
    });
    EXPECT_EQ(device.run(store, tuned_shape).failed, portable ? 5 : 1);
    EXPECT_EQ(first(), "exact slow X=1 Y=1");
  }
}

TEST_F(Policy, ThreeResetsEndTheSweep) {
  fail_with(Outcome::device_lost, [](const Request& r) { return r.action == Action::attempt; });
  EXPECT_THAT(device.run(store, {{tuned_shape}}).failure, HasSubstr("was lost 3 times"));
}

TEST_F(Policy, AnInterruptKeepsTheBestSoFar) {
  device.options.interrupted = [&] { return device.seconds() > 1.2; };
  EXPECT_THAT(device.run(store, {{tuned_shape}}).failure, HasSubstr("interrupted"));
  EXPECT_LT(device.seconds(), 2.3);
  EXPECT_EQ(served().choices.front().match, Match::exact);
}

TEST_F(Policy, RowsOfKilledOrConcurrentSweepsBanNothing) {
  store.save(
      Trial{.subject = default_subject(), .attempts = 5, .origin = {here_and_now().host, 1}});
  EXPECT_EQ(first(), "default fast X=1 Y=1");
  for (int kill = 0; kill < 3; ++kill)
    store.save(started_trial(default_subject(), store.find_trial(default_subject())));
  EXPECT_EQ(first(), "default fast X=1 Y=1");
  device.run(store, tuned_shape);
  EXPECT_EQ(attempts_of(toy_default), 1);
}

TEST_F(Policy, ALaunchThatTwiceOutlivedItsMachineIsNeverRunAgain) {
  for (int restart = 0; restart < 2; ++restart) {
    EXPECT_EQ(first(), "default fast X=1 Y=1");
    Trial row = started_trial(default_subject(), store.find_trial(default_subject()));
    row.origin.at = 1;  // before this machine started
    store.save(row);
  }
  EXPECT_EQ(first(near_shape), "default slow X=1 Y=1");
  device.options.retry_failed = true;
  for (const Gemm& shape : {near_shape, tuned_shape}) {
    device.run(store, shape);
    EXPECT_EQ(attempts_of(toy_default), 0);
  }
  EXPECT_EQ(store.find_trial(default_subject()).value().outcome, Outcome::device_lost);
}

TEST_F(Policy, AnOlderKernelsWinnerServesIsDueAndIsMeasuredFirst) {
  device.run(store, tuned_shape);
  device.families = toy_families({.name = "fast", .hash = "v2", .has_z = true});
  EXPECT_EQ(first(), "related fast X=4 Y=3 Z=7");
  EXPECT_EQ(first(near_shape), "related fast X=4 Y=3 Z=7");
  EXPECT_TRUE(all_results(store, device.families, device.device).at(0).due);
  device.options.evaluations = 1;
  device.run(store, tuned_shape);
  EXPECT_EQ(first(), "exact fast X=4 Y=3 Z=7");
  EXPECT_FALSE(served().due);
  // A machine that is not upgraded yet keeps what it earned.
  device.families = toy_families();
  EXPECT_EQ(first(), "exact fast X=4 Y=3");
}

TEST_F(Policy, AWrongVerdictOutlivesItsKernelUntilASweepClearsIt) {
  fail_with(Outcome::wrong, [](const Request& r) {
    return r.action == Action::check && on_odd_shapes(r) && r.subject.family == "fast";
  });
  device.options.evaluations = 1;
  device.run(store, tuned_shape);
  device.families = toy_families({.name = "fast", .hash = "v2", .has_z = true});
  EXPECT_EQ(first(near_shape), "default slow X=1 Y=1");
  device.run(store, tuned_shape);
  EXPECT_EQ(first(near_shape), "default slow X=1 Y=1");

  device.families = toy_families({.name = "fast", .hash = "v3", .has_z = true});
  mend();
  device.run(store, near_shape);
  EXPECT_EQ(first(near_shape), "exact fast X=1 Y=1 Z=7");
}

}  // namespace

}  // namespace clsweep
