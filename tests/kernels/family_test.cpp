#include "checking/random_cases.hpp"
#include "tests/support/fixtures.hpp"
#include "worker/conformance.hpp"

namespace clsweep {
namespace {

Device mobile_gpu() {
  Device device = gpu("Mali");
  device.ptx_level = 0;
  device.has_local_memory = false;
  device.max_group_size = 64;
  device.local_memory_bytes = 1024;
  return device;
}

Device layered_gpu(const std::string& platform, const std::string& name) {
  Device device = gpu(name);
  device.platform = platform;
  device.ptx_level = 0;
  return device;
}

std::string default_family(const std::string& problem, const Device& device) {
  for (const auto& [family, offer] :
       offers_for(built_in_families(), parse_problem(problem), device)) {
    if (family->portable()) return family->name();
  }
  return "";
}

Plan default_plan(const std::string& text, const Device& device) {
  const Problem problem = parse_problem(text);
  const auto offers = offers_for(built_in_families(), problem, device);
  const auto& [family, offer] = offers.front();
  return family->plan(problem, dense_call(problem), device, offer.default_config);
}

TEST(Space, AHugeOneIsSampledWithinItsConstraints) {
  Space space;
  Formula sum = 0;
  for (const char name : std::string("abcdefghijkl"))
    sum = sum + space.parameter({name}, {0, 1, 2, 3, 4, 5, 6, 7, 8, 9});
  space.require("the digits add up to 40", sum == 40);
  std::mt19937_64 random(1);
  std::set<Point> points;
  for (int i = 0; i < 100; ++i) {
    const Point point = space.sample(random).value();
    EXPECT_EQ(std::reduce(point.begin(), point.end()), 40);
    points.insert(point);
  }
  EXPECT_EQ(points.size(), 100);
  EXPECT_THAT(space.objection(space.config_of(Point(12, 1))).value(), HasSubstr("add up to 40"));
  EXPECT_TRUE(space.objection({{"a", 1}}));
}

TEST(Families, DefaultsSaveLaunchesWhereThoseAreSlow) {
  const auto launches = [](const std::string& text, const Device& device) {
    return default_plan(text, device).launches.size();
  };
  const Device zink = layered_gpu("rusticl", "zink");
  for (const char* problem : {"gemm m=96 n=700 k=3000", "gemm m=520 n=700 k=2000"}) {
    EXPECT_GT(launches(problem, layered_gpu("Another platform", "GPU")), 1) << problem;
    EXPECT_EQ(launches(problem, zink), 1) << problem;
  }
  // Only a later zink can add up the parts of K in the same launch.
  Device earlier = zink;
  earlier.driver = "25.0.7";
  EXPECT_EQ(launches("gemm m=96 n=96 k=50000", earlier), 2);
  EXPECT_EQ(launches("gemm m=96 n=96 k=50000", zink), 1);
}

TEST(Families, OnlyClvkGetsAnOptionOfClspv) {
  const auto options = [](const Device& device) {
    const Problem problem = parse_problem("conv n=2 c=40 h=10 w=10 k=40 r=3 s=3 groups=40");
    const Config config = offer_of("depthwise", problem, device).default_config;
    const Plan plan = family_named("depthwise").plan(problem, dense_call(problem), device, config);
    return plan.launches.front().program.options;
  };
  EXPECT_THAT(options(layered_gpu("clvk", "GPU")), HasSubstr("jump-threading"));
  EXPECT_EQ(options(layered_gpu("rusticl", "zink")), "");
  EXPECT_EQ(options(gpu()), "");
}

TEST(Families, EveryDefaultAndSampleRunsOnEveryShape) {
  std::mt19937_64 random(1);
  for (const Device& device : {gpu(), mobile_gpu(), layered_gpu("rusticl", "zink"),
                               layered_gpu("clvk", "GPU"), cpu(16), cpu(32), cpu(64)}) {
    for (int i = 0; i < 150; ++i) {
      const auto size = [&] {
        return static_cast<std::int64_t>(1 + random() % (1U << random() % 14));
      };
      const Gemm problem{.m = size(),
                         .n = size(),
                         .k = size(),
                         .type = static_cast<Type>(random() % 6),
                         .a_transposed = random() % 2 == 0,
                         .b_transposed = random() % 2 == 0};
      for (const auto& [family, offer] : offers_for(built_in_families(), problem, device)) {
        SCOPED_TRACE(family->name() + " on " + device.name + ": " + to_string(problem));
        ASSERT_EQ(offer.space.objection(offer.default_config), std::nullopt);
        const Plan plan = family->plan(problem, dense_call(problem), device, offer.default_config);
        for (const Launch& launch : plan.launches) {
          EXPECT_GE(launch.groups, 1);
          EXPECT_LE(launch.group_size, device.max_group_size);
        }
        // The tuner tries a config small first, and must not build again for that.
        const auto point = offer.space.sample(random);
        Case subject = dense_case(problem, family->name(),
                                  point ? offer.space.config_of(*point) : offer.default_config);
        const auto programs = programs_of(subject, *family, device);
        subject.problem = halved(problem).value_or(problem);
        EXPECT_EQ(programs_of(subject, *family, device), programs);
      }
    }
  }
}

TEST(Families, EveryConvolutionHasADefaultThatFitsTheDevice) {
  for (const Device& device : {gpu(), mobile_gpu(), cpu(32)}) {
    for (std::uint64_t seed = 0; seed < 100; ++seed) {
      const Problem problem =
          std::get<Case>(conformance_case(family_named("naive"), device, seed, 300)).problem;
      SCOPED_TRACE(device.name + ": " + to_string(problem));
      const Family& family = family_named(default_family(to_string(problem), device));
      const Plan plan = family.plan(problem, dense_call(problem), device,
                                    offer_of(family.name(), problem, device).default_config);
      ASSERT_FALSE(plan.launches.empty());
      for (const Launch& launch : plan.launches) {
        EXPECT_GE(launch.groups, 1);
        EXPECT_LE(launch.group_size, device.max_group_size);
      }
    }
  }
}

TEST(Conformance, CoversAwkwardConvolutions) {
  std::set<std::string> seen;
  for (std::uint64_t seed = 1; seed <= 100; ++seed) {
    const auto p = std::get<Conv>(
        std::get<Case>(conformance_case(family_named("naive"), cpu(), seed, 300)).problem);
    if (p.c == 1) seen.insert("one channel");
    if (p.c > 1 && p.k > 1 && p.c % 2 == 1 && p.k % 2 == 1) seen.insert("odd channels");
    for (const Direction& d : {p.y, p.x}) {
      if (d.filter > 1 && d.filter == d.image) seen.insert("whole image");
      if (d.pad_before > d.filter) seen.insert("wide padding");
      if (d.stride > d.filter) seen.insert("long stride");
    }
  }
  EXPECT_THAT(seen, testing::UnorderedElementsAre("one channel", "odd channels", "whole image",
                                                  "wide padding", "long stride"));
}

TEST(Families, DefaultsSuitTheDeviceAndTheShape) {
  EXPECT_EQ(default_family("gemm m=1024 n=1024 k=1024 type=f16", gpu()), "tiled");
  EXPECT_EQ(default_family("gemm m=1024 n=1024 k=1024", cpu()), "cpu");
  EXPECT_EQ(default_family("gemm m=1024 n=1024 k=1024", mobile_gpu()), "registers");
  EXPECT_EQ(default_family("gemm m=1 n=4096 k=4096 tb=1", gpu()), "skinny");
  EXPECT_EQ(default_family("gemm m=4096 n=1 k=4096 layout=col", gpu()), "registers");
}

TEST(Families, TheCpuTileFitsTheRegisters) {
  for (const auto& [vector_bytes, registers] : {std::pair{16, 32}, {32, 16}, {64, 32}}) {
    const Config config =
        offer_of("cpu", Gemm{.m = 512, .n = 512, .k = 512}, cpu(vector_bytes)).default_config;
    EXPECT_EQ(config.at("WIDTH") * 4, vector_bytes);
    EXPECT_LT((config.at("ROWS") + 1) * config.at("VECTORS"), registers);
    EXPECT_GT(config.at("ROWS") * config.at("VECTORS"), registers / 2);
  }
}

TEST(Families, AreOfferedByCapability) {
  const auto reason = [](const char* family, const char* problem, const Device& device) {
    const auto answer = family_named(family).offer(parse_problem(problem), device);
    return std::string(std::holds_alternative<Declined>(answer) ? std::get<Declined>(answer).what()
                                                                : "offered");
  };
  Device device = gpu();
  EXPECT_THAT(reason("mma", "gemm m=64 n=64 k=64", device), HasSubstr("ask for tf32"));
  device.ptx_level = 86;
  EXPECT_EQ(reason("mma", "gemm m=64 n=64 k=64 type=f16", device), "offered");
  EXPECT_THAT(reason("wgmma", "gemm m=64 n=64 k=64 type=f16", device), HasSubstr("Hopper"));
  device.extensions = {"cl_intel_required_subgroup_size"};
  device.subgroup_sizes = {8, 16};
  EXPECT_THAT(reason("subgroup", "gemm m=64 n=64 k=64", device),
              HasSubstr("lacks cl_intel_subgroups"));
  device.extensions.insert("cl_intel_subgroups");
  EXPECT_EQ(reason("subgroup", "gemm m=64 n=64 k=64", device), "offered");
}

TEST(Families, RefuseAConfigThatWouldNotRun) {
  const Problem problem = parse_problem("gemm m=4096 n=4096 k=4096 type=f16");
  const auto plan_with = [&](const Config& changes, std::int64_t scratch_limit) {
    Call call = dense_call(problem);
    call.scratch_limit = scratch_limit;
    return family_named("wgmma").plan(
        problem, call, gpu(),
        winner_for(gpu(), to_string(problem), "wgmma", 1, changes).subject.config);
  };
  EXPECT_THAT([&] { plan_with({{"SPLIT_K", 2}}, 1 << 20); },
              fails_with<Declined>("scratch memory"));
  EXPECT_THAT(
      [&] {
        plan_with({{"WARPGROUPS", 3}, {"STRIPS", 2}, {"TILE_N", 64}, {"STAGES", 2}}, 1 << 30);
      },
      fails_with<Declined>("256 rows"));
}

}  // namespace
}  // namespace clsweep
