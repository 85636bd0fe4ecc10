#include "device/quirks.hpp"

namespace clsweep {
namespace {

enum class Effect : std::uint8_t {
  is_cpu,
  is_discrete_gpu,
  gpu_compute_units_unknown,
  binaries_are_slow
};

struct Quirk {
  DevicePattern when;
  Effect effect;
  std::string_view reason;
};

// Every matching row applies, in order.
constexpr auto quirks = std::to_array<Quirk>({
    {.when = {.device = "llvmpipe"},
     .effect = Effect::is_cpu,
     .reason = "Mesa's software rasteriser may be presented as a GPU, but runs on the host"},
    {.when = {.platform = "rusticl", .device = "NVIDIA"},
     .effect = Effect::is_discrete_gpu,
     .reason = "zink without a render node calls an H200 a CPU with no local memory"},
    {.when = {.platform = "rusticl", .device = "zink"},
     .effect = Effect::gpu_compute_units_unknown,
     .reason = "reports 1 compute unit on an H200; the native driver reports 132"},
    {.when = {.platform = "clvk"},
     .effect = Effect::gpu_compute_units_unknown,
     .reason = "reports 1 compute unit on an H200; the native driver reports 132"},
    {.when = {.platform = "Portable Computing Language"},
     .effect = Effect::binaries_are_slow,
     .reason = "PoCL 3.1 compiles a kernel once for its binary and again at its first launch; it "
               "has a cache of its own"},
});

// Too high a guess only lets the search try more ways to split the work.
constexpr std::int64_t guessed_compute_units = 64;

}  // namespace

void apply_quirks(Device& device) {
  for (const Quirk& quirk : quirks) {
    if (!quirk.when.matches(device)) continue;
    switch (quirk.effect) {
      case Effect::is_cpu:
        device.type = DeviceType::cpu;
        break;
      case Effect::binaries_are_slow:
        device.binaries_pay = false;
        break;
      case Effect::is_discrete_gpu:
        device.type = DeviceType::gpu;
        device.shares_host_memory = false;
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

}  // namespace clsweep
