// The defaults and workarounds for GPUs that are not here. scripts/check-compilers compiles them.
#include <boost/algorithm/string/erase.hpp>

#include "tests/compilers/devices.hpp"
#include "tests/kernels/conforming.hpp"

namespace clsweep {
namespace {

using testing::Not;

Config tiled_default(const std::string& problem, const Device& device) {
  return offer_of("tiled", parse_problem(problem), device).default_config;
}

Plan tiled_plan(const std::string& text, const Device& device, const Config& changes = {}) {
  const Problem problem = parse_problem(text);
  return family_named("tiled").plan(problem, dense_call(problem), device,
                                    winner_for(device, text, "tiled", 1, changes).subject.config);
}

Device zink_on_nvidia() {
  Device device = gpu("zink Vulkan 1.4(NVIDIA H100)", "26.2.6");
  device.platform = "rusticl";
  device.ptx_level = 0;
  device.vendor_id = nvidia_vendor;
  device.extensions = {"cl_khr_fp16", "cl_khr_integer_dot_product"};
  return identified(device);
}

const std::string large_square = "gemm m=4096 n=4096 k=4096";

TEST(OtherGpus, UnderRusticlARadeonHasLocalMemoryAndAMaliHasNone) {
  const auto first = [](const char* device) {
    return offers_for(built_in_families(), parse_problem(large_square), described_device(device))
        .front()
        .family->name();
  };
  EXPECT_EQ(first("radeonsi"), "tiled");
  EXPECT_EQ(first("mali"), "registers");
}

TEST(OtherGpus, EachCompilerGetsOnlyItsOwnWorkarounds) {
  const auto text_on = [](const Device& device) {
    return tiled_plan(large_square, device).launches.back().program.text;
  };
  const std::string on12 = text_on(described_device("openclon12"));
  for (const char* part : {"fp contract(fast)", "#define DRIVER_INLINES", "#define LOOP_"}) {
    EXPECT_THAT(on12, HasSubstr(part));
    EXPECT_THAT(text_on(gpu()), Not(HasSubstr(part)));
  }
  EXPECT_THAT(text_on(described_device("pvc")), HasSubstr("intel_reqd_sub_group_size(16)"));
  EXPECT_THAT(text_on(described_device("dg2")), Not(HasSubstr("intel_reqd_sub_group_size")));
  Device phone = described_device("adreno");
  for (const char* platform : {"QUALCOMM Snapdragon(TM)", "ARM Platform"}) {
    phone.platform = platform;
    EXPECT_THAT(text_on(phone), HasSubstr("#define LOOP_"));
    EXPECT_EQ(contains(text_on(phone), "#define reqd_work_group_size"), platform[0] == 'Q');
  }
}

TEST(OtherGpus, IntelsRegistersAreDoubledOnlyWhereTheyCanBe) {
  const auto options_on = [](const char* device) {
    return tiled_plan(large_square, described_device(device)).launches.back().program.options;
  };
  EXPECT_EQ(options_on("dg2"), "-cl-intel-256-GRF-per-thread");
  EXPECT_EQ(options_on("tgllp"), "");
  const Config config = tiled_default(large_square, described_device("tgllp"));
  EXPECT_EQ(config.at("ITEM_M") * config.at("ITEM_N"), 32);
}

TEST(OtherGpus, TwoWorkGroupsOfADefaultFitAUnitOfCdna) {
  for (const char* problem : {"gemm m=2048 n=2048 k=2048 tb=1", "gemm m=1000 n=1000 k=1000",
                              "gemm m=64 n=2048 k=2048", "gemm m=512 n=512 k=512 type=f64"}) {
    const Offer offer = offer_of("tiled", parse_problem(problem), described_device("gfx90a"));
    for (const Point& point : offer.menu) {
      const Config c = offer.space.config_of(point);
      const int padding = c.at("PACK") == 0 ? 8 : 0, bytes = contains(problem, "f64") ? 8 : 4;
      const int rows = c.at("GROUP_M") * c.at("ITEM_M") + c.at("GROUP_N") * c.at("ITEM_N");
      EXPECT_LE(2 * c.at("TILE_K") * (rows + padding) * bytes, 32 << 10) << to_string(c);
    }
  }
}

TEST(DotProducts, AreTheDefaultWhereTheyPay) {
  const std::string bytes = large_square + " type=i8", halves = large_square + " type=f16";
  EXPECT_EQ(tiled_default(bytes, described_device("dg2")).at("DOT"), 1);
  EXPECT_EQ(tiled_default(bytes, gpu()).at("DOT"), 3);
  EXPECT_EQ(tiled_default(bytes, described_device("gfx90a")).at("DOT"), 4);
  EXPECT_EQ(tiled_default(halves, described_device("gfx1100")).at("DOT"), 4);
  EXPECT_EQ(tiled_default(bytes, zink_on_nvidia()).at("DOT"), 0);
  EXPECT_EQ(tiled_default(halves + " sum=f16", zink_on_nvidia()).at("DOT"), 5);
  EXPECT_FALSE(tiled_default(halves, zink_on_nvidia()).contains("DOT"));
  for (const char* family : {"skinny", "registers"}) {
    const Problem problem = parse_problem("gemm m=4 n=4096 k=4096 tb=1 type=i8");
    EXPECT_EQ(offer_of(family, problem, described_device("gfx1030")).default_config.at("DOT"), 4);
  }
}

// Has the driver that is here run the plans of a device that is not.
class PlannedFor final : public Family {
 public:
  PlannedFor(const std::string& family, Device device)
      : Family(Identity{family, "0"}), device_(std::move(device)) {}

  [[nodiscard]] bool built_in() const override { return false; }

 private:
  [[nodiscard]] Answer make_offer(const Problem& problem, const Device& /*here*/) const override {
    return family_named(name()).offer(problem, device_);
  }
  [[nodiscard]] Plan make_plan(const Problem& problem, const Call& call, const Device& /*here*/,
                               const Config& config) const override {
    Plan plan = family_named(name()).plan(problem, call, device_, config);
    // Mesa inlines by itself, but PoCL must be told: see tests/kernels/check-local-memory.
    for (Launch& launch : plan.launches)
      boost::erase_first(launch.program.text, "#define DRIVER_INLINES\n");
    return plan;
  }

  Device device_;
};

// With a small tile, which compiles quickly.
void expect_tiled_right_as(const Device& device, const std::string& text, Config changes) {
  changes.insert({{"GROUP_M", 4},
                  {"GROUP_N", 16},
                  {"GROUP_K", 1},
                  {"ITEM_M", 4},
                  {"ITEM_N", 4},
                  {"TILE_K", 8},
                  {"PACK", 0},
                  {"SPLIT_K", 1}});
  const Problem problem = parse_problem(text);
  OnDevice({std::make_shared<PlannedFor>("tiled", device)})
      .expect_right({problem, padded_call(problem, 4, 4), true, "tiled",
                     winner_for(device, text, "tiled", 1, changes).subject.config});
}

// Without AMD's built-in functions, dot.cl multiplies the same words in plain OpenCL C.
TEST(DotProducts, TiledIsRightOnWholeWordsAndOnTurnedOnes) {
  const Device radeon = described_device("gfx1100");
  expect_tiled_right_as(radeon, "gemm m=21 n=70 k=76 type=i8", {{"DOT", 4}});
  expect_tiled_right_as(radeon, "gemm m=21 n=70 k=35 type=f16 tb=1", {{"DOT", 4}});
}

TEST(OtherGpus, ZinksBundlesAndWideAccessesAreRight) {
  ASSERT_TRUE(tiled_plan(large_square, zink_on_nvidia()).bundles_values);
  expect_tiled_right_as(zink_on_nvidia(), "gemm m=21 n=72 k=44 bias=1", {{"PACK", 1}});
}

TEST(OtherGpus, MalisFixedPointersAndEarlyStashesAreRight) {
  Device mali = described_device("mali");
  for (const auto& [family, text] :
       {std::pair{"tiled", "gemm m=21 n=70 k=44 batch=2 bias=1"},
        {"implicit-tiled", "conv n=2 c=6 h=7 w=6 k=10 r=3 s=3 pad=1 groups=2"}}) {
    const Problem problem = parse_problem(text);
    OnDevice({std::make_shared<PlannedFor>(family, mali)})
        .expect_right({problem, padded_call(problem, 3, 5), true, family,
                       offer_of(family, problem, mali).default_config});
  }
  const auto text = [&] { return tiled_plan(large_square, mali).launches.back().program.text; };
  EXPECT_THAT(text(), HasSubstr("#define AT_ONCE 1"));
  EXPECT_THAT(text(), HasSubstr("#define POINTERS_STAY"));
  mali.max_buffer_bytes *= 2;
  EXPECT_THAT(text(), Not(HasSubstr("#define POINTERS_STAY")));
}

TEST(OtherGpus, ADeviceWithNoLongAndLittleLocalMemoryCanPack) {
  Device small = described_device("adreno");
  small.platform = "Embedded";
  small.has_int64 = false;
  small.local_memory_bytes = 6 << 10;
  const std::string problem = "gemm m=21 n=70 k=44 tb=1";
  const Plan plan = tiled_plan(problem, small, {{"PACK", 1}});
  EXPECT_THAT(plan.launches.front().program.text, HasSubstr("#define BLOCK_LINES 16"));
  EXPECT_TRUE(plan.has_narrow_offsets);
  expect_tiled_right_as(small, problem, {{"PACK", 1}});
}

}  // namespace
}  // namespace clsweep
