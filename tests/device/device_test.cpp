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
  devices[1].addresses["uuid"] = devices[3].addresses["uuid"] = "aaaa";
  devices[2].addresses["uuid"] = "bbbb";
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

TEST(Identity, ALayersTargetCoversItsLabelAndTheDriverBeneath) {
  const Device zink = machine()[3];
  Device changed = zink;
  changed.label = "abc123";
  EXPECT_NE(identified(changed).target, identified(zink).target);
  changed = zink;
  changed.driver_uuid = "f0e7";
  EXPECT_NE(identified(changed).target, identified(zink).target);
  EXPECT_EQ(zink.layered_on, "Vulkan");
}

Device card(const std::string& platform, const std::string& name,
            std::map<std::string, std::string> addresses) {
  return identified(
      {.name = name, .platform = platform, .addresses = std::move(addresses), .vendor_id = 1});
}

TEST(Pairing, AnySharedAddressIsCertain) {
  std::vector devices{card("AMD", "gfx1100", {{"uuid", "a"}, {"pci", "1"}}),
                      card("AMD", "gfx1100", {{"uuid", "b"}, {"pci", "2"}, {"luid", "x"}}),
                      card("clvk", "RX 7900 (RADV)", {{"uuid", "c"}, {"pci", "2"}}),
                      card("Other", "RX 7900", {{"luid", "x"}})};
  name_entries(devices);
  EXPECT_EQ(pairing_of(devices[1], devices[2]), Pairing::same);
  EXPECT_EQ(pairing_of(devices[1], devices[3]), Pairing::same);
  EXPECT_EQ(pairing_of(devices[0], devices[2]), Pairing::different);
}

TEST(Pairing, NamesGiveAGuessForEachCardInTurn) {
  std::vector devices{card("NVIDIA", "RTX 4090", {{"uuid", "a"}}),
                      card("NVIDIA", "RTX 4090", {{"uuid", "b"}}),
                      card("OpenCLOn12", "RTX 4090", {}),
                      card("OpenCLOn12", "RTX 4090", {}),
                      card("OpenCLOn12", "RTX 4060", {}),
                      card("rusticl", "zink Vulkan 1.4(RTX 4090 (NVK))", {{"pci", "1"}})};
  name_entries(devices);
  EXPECT_EQ(pairing_of(devices[0], devices[2]), Pairing::guessed);
  EXPECT_EQ(pairing_of(devices[1], devices[3]), Pairing::guessed);
  EXPECT_EQ(pairing_of(devices[0], devices[3]), Pairing::different);
  EXPECT_EQ(pairing_of(devices[0], devices[4]), Pairing::different);
  EXPECT_EQ(pairing_of(devices[0], devices[5]), Pairing::guessed);
}

TEST(Pairing, DifferentAddressesOverruleTheName) {
  std::vector devices{card("NVIDIA", "RTX 4090", {{"uuid", "a"}}),
                      card("clvk", "RTX 4090", {{"uuid", "b"}})};
  name_entries(devices);
  EXPECT_EQ(pairing_of(devices[0], devices[1]), Pairing::different);
}

TEST(Pairing, AnAddressWithNoDomainPairsOnlyOneVendorsCardsAndJoinsNoTwo) {
  std::vector devices{card("AMD", "gfx1100", {{"pci", "pci-any:83:00.0"}}),
                      card("AMD", "gfx1100", {{"pci", "pci-any:83:00.0"}}),
                      card("NVIDIA", "RTX 4090", {{"pci", "pci-0002:83:00.0"}}),
                      card("clvk", "RX 7900 (RADV)", {{"pci", "pci-0000:83:00.0"}})};
  for (Device& device : devices) device.location = device.addresses.at("pci");
  devices[2].vendor_id = 2;
  name_entries(devices);
  EXPECT_EQ(pairing_of(devices[0], devices[1]), Pairing::different);
  EXPECT_EQ(pairing_of(devices[0], devices[2]), Pairing::different);
  EXPECT_EQ(pairing_of(devices[1], devices[2]), Pairing::different);
  EXPECT_EQ(pairing_of(devices[0], devices[3]), Pairing::same);
}

TEST(Identity, ARadeonsTargetFollowsItsCompilerAndNotLinux) {
  const auto target = [](const std::string& rest) {
    return card("rusticl", "RX 580 (" + rest, {}).target;
  };
  EXPECT_EQ(target("radeonsi, ACO, DRM 3.61, 6.12.6)"),
            target("radeonsi, ACO, DRM 3.63, 6.14.0-a"));
  EXPECT_EQ(target("POLARIS10, DRM 3.40.0, 5.10.0, LLVM 11)"),
            target("POLARIS10, DRM 3.42.0, 5.15.0, LLVM 11)"));
  EXPECT_NE(target("POLARIS10, DRM 3.40.0, 5.10.0, LLVM 11)"),
            target("POLARIS10, DRM 3.40.0, 5.10.0, LLVM 12)"));
  EXPECT_NE(target("radeonsi, ACO, DRM 3.61, 6.12.6)"),
            target("radeonsi, LLVM 19, DRM 3.61, 6.12.6)"));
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
