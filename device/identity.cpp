#include "device/identity.hpp"

#include <fmt/core.h>

#include "device/quirks.hpp"
#include "os/hash.hpp"

namespace clsweep {
namespace {

struct Implementation {
  DevicePattern when;
  std::string_view name;
  std::string_view layered_on;
};

// The first matching row applies.
constexpr auto implementations = std::to_array<Implementation>({
    {.when = {.platform = "rusticl", .device = "zink"}, .name = "zink", .layered_on = "Vulkan"},
    {.when = {.platform = "clvk"}, .name = "clvk", .layered_on = "Vulkan"},
    {.when = {.platform = "OpenCLOn12"}, .name = "openclon12", .layered_on = "Direct3D 12"},
    {.when = {.platform = "Portable Computing Language"}, .name = "pocl"},
    {.when = {.platform = "NVIDIA"}, .name = "nvidia"},
    {.when = {.platform = "Intel"}, .name = "intel"},
    {.when = {.platform = "AMD"}, .name = "amd"},
});

}  // namespace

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

std::string model_of(const Device& device) {
  std::string name = device.name;
  // As in "zink Vulkan 1.4(NVIDIA H200 (NVIDIA_PROPRIETARY))".
  if (device.implementation == "zink") name.erase(0, name.find('(') + 1);
  return name.substr(0, name.find(" ("));
}

// As in "AMD Radeon RX 7900 XTX (radeonsi, navi31, ACO, DRM 3.61, 6.12.6-amd64)". Earlier versions
// put the compiler last, and a long name is cut short.
std::string lasting_name(const Device& device) {
  const std::string& name = device.name;
  const auto start = name.find(", DRM ");
  if (start == std::string::npos) return name;
  const auto compiler = name.find(", LLVM ", start);
  return name.substr(0, start) + (compiler == std::string::npos ? ")" : name.substr(compiler));
}

Device identified(Device reported) {
  Device device = std::move(reported);
  const auto known = std::ranges::find_if(
      implementations, [&](const Implementation& row) { return row.when.matches(device); });
  device.implementation = known == implementations.end() ? slug(device.platform) : known->name;
  if (known != implementations.end()) device.layered_on = known->layered_on;
  device.layered = !device.layered_on.empty();

  // Stored results hang on this text: it holds only what the driver reports, and never changes.
  const std::string name = lasting_name(device);
  auto identity = fmt::format("{}\n{}\n{}\n{}\n{}", device.platform, name, device.compute_units,
                              device.driver, device.driver_build);
  if (device.layered) identity += device.driver_uuid;
  if (!device.label.empty()) identity += '\n' + device.label;
  device.target =
      fmt::format("{}-{}-{}", device.implementation, slug(device.layered ? model_of(device) : name),
                  hash_of(identity).substr(0, 8));
  apply_quirks(device);
  return device;
}

int kinship(const Device& a, const Device& b) {
  if (a.type != b.type || a.emulates_gpu != b.emulates_gpu) return 0;
  // A register tile that suits one vector width runs at a fraction of the speed on another.
  if (a.type == DeviceType::cpu && a.vector_bytes != b.vector_bytes) return 0;
  if (model_of(a) == model_of(b)) return a.implementation == b.implementation ? 4 : 3;
  return a.vendor == b.vendor || (a.vendor_id != 0 && a.vendor_id == b.vendor_id) ? 2 : 1;
}

}  // namespace clsweep
