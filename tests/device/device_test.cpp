#include "tests/support/fixtures.hpp"

namespace clsweep {
namespace {

using testing::ElementsAre;

// Two identical cards, the first of them also through zink, and a CPU.
std::vector<Device> machine() {
  std::vector devices{cpu(), gpu(), gpu(),
                      identified({.name = "zink Vulkan 1.4(NVIDIA H200)",
                                  .platform = "rusticl",
                                  .type = DeviceType::cpu})};
  devices[1].location = devices[3].location = "aaaa";
  devices[2].location = "bbbb";
  name_entries(devices);
  return devices;
}

TEST(Identity, ALayerIsAnotherTargetOnTheSameHardware) {
  const auto devices = machine();
  EXPECT_EQ(devices[3].hardware, devices[1].hardware);
  EXPECT_NE(devices[3].target, devices[1].target);
  EXPECT_EQ(devices[3].implementation, "zink");
  EXPECT_TRUE(devices[3].layered);
  EXPECT_EQ(devices[3].type, DeviceType::gpu);
}

TEST(Identity, IdenticalCardsShareOnlyTheirTarget) {
  auto devices = machine();
  EXPECT_EQ(devices[1].target, devices[2].target);
  EXPECT_NE(devices[1].id, devices[2].id);
  EXPECT_NE(devices[1].hardware, devices[2].hardware);
  devices = {gpu(), gpu()};
  name_entries(devices);
  EXPECT_NE(devices[0].hardware, devices[1].hardware);
}

TEST(Identity, ANewDriverBuildIsANewTarget) {
  Device rebuilt = gpu();
  rebuilt.driver_build = "other";
  EXPECT_NE(identified(rebuilt).target, gpu().target);
  EXPECT_NE(gpu("NVIDIA H200", "590").target, gpu().target);
}

TEST(Identity, StoredTargetsKeepTheirKey) {
  EXPECT_EQ(gpu().target, "nvidia-nvidia-h200-ca2dd513");
}

TEST(Selection, TakesIdsIndexesAndPartsOfNames) {
  const auto devices = machine();
  EXPECT_THAT(select_devices(devices, ""), ElementsAre(1));
  EXPECT_THAT(select_devices(devices, "2"), ElementsAre(2));
  EXPECT_THAT(select_devices(devices, "nvidia:1"), ElementsAre(2));
  EXPECT_THAT(select_devices(devices, "PoCL"), ElementsAre(0));
  EXPECT_THAT(select_devices(devices, "vulkan"), ElementsAre(3));
  EXPECT_THAT(select_devices(devices, "all"), ElementsAre(0, 1, 2, 3));
  EXPECT_THAT([&] { select_devices(devices, "h200"); },
              fails_with("ambiguous: it matches nvidia:0"));
  EXPECT_THAT([&] { select_devices(devices, "4"); }, fails_with("no device matches '4'"));
}

}  // namespace
}  // namespace clsweep
