#include <fmt/core.h>

#include <map>

#include "device/device.hpp"
#include "device/quirks.hpp"
#include "os/hash.hpp"

namespace clsweep {
namespace {

struct Implementation {
  DevicePattern when;
  std::string_view name;
  bool layered = false;
};

// The first matching row applies.
constexpr auto implementations = std::to_array<Implementation>({
    {.when = {.platform = "rusticl", .device = "zink"}, .name = "zink", .layered = true},
    {.when = {.platform = "clvk"}, .name = "clvk", .layered = true},
    {.when = {.platform = "OpenCLOn12"}, .name = "openclon12", .layered = true},
    {.when = {.platform = "Portable Computing Language"}, .name = "pocl"},
    {.when = {.platform = "NVIDIA"}, .name = "nvidia"},
    {.when = {.platform = "Intel"}, .name = "intel"},
    {.when = {.platform = "AMD"}, .name = "amd"},
});

// Safe in a URL, a file name and a shell.
std::string slug(const std::string& text) {
  std::string result;
  for (const char letter : lower_case(text).substr(0, 40)) {
    if ((letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9')) {
      result += letter;
    } else if (!result.empty() && result.back() != '-') {
      result += '-';
    }
  }
  if (result.ends_with('-')) result.pop_back();
  return result;
}

}  // namespace

Device identified(Device reported) {
  Device device = std::move(reported);
  const auto* known = std::ranges::find_if(
      implementations, [&](const Implementation& row) { return row.when.matches(device); });
  device.implementation = known == implementations.end() ? slug(device.platform) : known->name;
  device.layered = known != implementations.end() && known->layered;

  // Stored results hang on this text: it holds only what the driver reports, and never changes.
  const auto identity = fmt::format("{}\n{}\n{}\n{}\n{}", device.platform, device.name,
                                    device.compute_units, device.driver, device.driver_build);
  device.target = fmt::format("{}-{}-{}", device.implementation, slug(device.name),
                              hash_of(identity).substr(0, 8));
  apply_quirks(device);
  return device;
}

void name_entries(std::vector<Device>& devices) {
  std::map<std::string, int> entries_of_implementation;
  std::map<std::string, int> cards_of_target;
  for (Device& device : devices) {
    device.id = fmt::format("{}:{}", device.implementation,
                            entries_of_implementation[device.implementation]++);
    if (device.type == DeviceType::cpu) {
      device.hardware = "cpu";
    } else if (!device.location.empty()) {
      device.hardware = slug(device.location);
    } else {
      device.hardware = fmt::format("{}-{}", slug(device.name), cards_of_target[device.target]++);
    }
  }
}

int kinship(const Device& a, const Device& b) {
  if (a.type != b.type) return 0;
  // A register tile that suits one vector width runs at a fraction of the speed on another.
  if (a.type == DeviceType::cpu && a.vector_bytes != b.vector_bytes) return 0;
  if (a.name == b.name) return a.implementation == b.implementation ? 4 : 3;
  return a.vendor == b.vendor ? 2 : 1;
}

}  // namespace clsweep
