#include "device/quirks.hpp"
#include <algorithm>

namespace clsweep {
namespace {

enum class Effect : std::uint8_t {
  is_gpu,
  emulates_gpu,
  gpu_compute_units_unknown,
  binaries_are_slow,
  inlines_by_itself
};

struct Quirk {
  DevicePattern when;
  Effect effect;
  std::string_view reason;
};

// Every matching row applies, in order.
constexpr auto quirks = std::to_array<Quirk>({
    {.when = {.platform = "rusticl", .device = "zink"},
     .effect = Effect::is_gpu,
     .reason = "zink without a render node calls an H200 a CPU with no local memory"},
    {.when = {.device = "llvmpipe"},
     .effect = Effect::emulates_gpu,
     .reason =
         "Mesa's software rasteriser may be presented as a GPU, but runs on the host. It takes "
         "minutes to compile kernels that are written in SIMD vectors"},
    {.when = {.platform = "rusticl", .device = "zink"},
     .effect = Effect::gpu_compute_units_unknown,
     .reason = "reports 1 compute unit on an H200; the native driver reports 132"},
    {.when = {.platform = "clvk"},
     .effect = Effect::gpu_compute_units_unknown,
     .reason = "reports 1 compute unit on an H200; the native driver reports 132"},
    {.when = {.platform = "OpenCLOn12", .device = "Microsoft Basic Render Driver"},
     .effect = Effect::emulates_gpu,
     .reason = "WARP runs on the host, and a setting makes OpenCLOn12 call it a GPU"},
    {.when = {.platform = "OpenCLOn12"},
     .effect = Effect::gpu_compute_units_unknown,
     .reason = "its source reports 1 compute unit for every device"},
    {.when = {.platform = "Portable Computing Language"},
     .effect = Effect::binaries_are_slow,
     .reason = "PoCL 3.1 compiles a kernel once for its binary and again at its first launch; it "
               "has a cache of its own"},
    {.when = {.platform = "rusticl"},
     .effect = Effect::inlines_by_itself,
     .reason = "Mesa inlines every call. What Clang has inlined first keeps its structs in memory"},
    {.when = {.platform = "OpenCLOn12"},
     .effect = Effect::inlines_by_itself,
     .reason = "its compiler is Mesa's"},
});

// Too high a guess only lets the search try more ways to split the work.
constexpr std::int64_t guessed_compute_units = 64;

}  // namespace

void apply_quirks(Device& device) {
  for (const Quirk& quirk : quirks) {
    if (!quirk.when.matches(device)) continue;
    switch (quirk.effect) {
      case Effect::emulates_gpu:
        device.type = DeviceType::cpu;
        device.emulates_gpu = true;
        break;
      case Effect::binaries_are_slow:
        device.binaries_pay = false;
        break;
      case Effect::inlines_by_itself:
        break;
      case Effect::is_gpu:
        device.type = DeviceType::gpu;
        device.has_local_memory = true;
        break;
      case Effect::gpu_compute_units_unknown:
        if (device.type == DeviceType::gpu && device.compute_units == 1) {
          device.compute_units = guessed_compute_units;
        }
        break;
    }
  }
}

std::string quirk_options(const Device& device) {
  const bool inlines = std::ranges::any_of(quirks, [&](const Quirk& quirk) {
    return quirk.effect == Effect::inlines_by_itself && quirk.when.matches(device);
  });
  return inlines ? " -DCLSWEEP_DRIVER_INLINES" : "";
}

}  // namespace clsweep
