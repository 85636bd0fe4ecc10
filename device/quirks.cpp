#include "device/quirks.hpp"

#include <algorithm>

namespace clsweep {
namespace {

struct Row {
  DevicePattern when;
  Quirk effect;
  std::string_view reason;
};

// Every matching row applies, in order.
constexpr auto quirks = std::to_array<Row>({
    {.when = {.platform = "rusticl", .device = "zink"},
     .effect = Quirk::is_gpu,
     .reason = "zink without a render node calls an H200 a CPU with no local memory"},
    {.when = {.device = "llvmpipe"},
     .effect = Quirk::emulates_gpu,
     .reason =
         "Mesa's software rasteriser may be presented as a GPU, but runs on the host. It takes "
         "minutes to compile kernels that are written in SIMD vectors"},
    {.when = {.platform = "rusticl", .device = "zink"},
     .effect = Quirk::gpu_compute_units_unknown,
     .reason = "reports 1 compute unit on an H200; the native driver reports 132"},
    {.when = {.platform = "clvk"},
     .effect = Quirk::gpu_compute_units_unknown,
     .reason = "reports 1 compute unit on an H200; the native driver reports 132"},
    {.when = {.platform = "OpenCLOn12", .device = "Microsoft Basic Render Driver"},
     .effect = Quirk::emulates_gpu,
     .reason = "WARP runs on the host, and a setting makes OpenCLOn12 call it a GPU"},
    {.when = {.platform = "OpenCLOn12"},
     .effect = Quirk::gpu_compute_units_unknown,
     .reason = "its source reports 1 compute unit for every device"},
    {.when = {.platform = "Portable Computing Language"},
     .effect = Quirk::binaries_are_slow,
     .reason = "PoCL 3.1 compiles a kernel once for its binary and again at its first launch; it "
               "has a cache of its own"},
    {.when = {.platform = "Portable Computing Language"},
     .effect = Quirk::compiling_holds_launches,
     .reason = "a kernel's first launch compiles under a lock that every other launch in the "
               "process needs"},
    {.when = {.platform = "rusticl", .first_version = 26},
     .effect = Quirk::inlines_by_itself,
     .reason = "Mesa inlines every call. What Clang has inlined first keeps its structs in memory. "
               "Mesa 22.3 miscompiles the tiled core unless Clang does it"},
    {.when = {.platform = "rusticl", .device = "zink"},
     .effect = Quirk::never_unrolls,
     .reason = "Mesa 26 drops the pragma and unrolls nothing for zink, so sums stay in memory: 1.5 "
               "TFLOP/s on an H200"},
    {.when = {.platform = "OpenCLOn12"},
     .effect = Quirk::inlines_by_itself,
     .reason = "its compiler is Mesa's, and likewise keeps the structs of inlined calls in memory"},
    {.when = {.platform = "OpenCLOn12"},
     .effect = Quirk::never_unrolls,
     .reason = "its DXIL keeps the tiled core's sums in a private array of 6,400 bytes"},
    {.when = {.platform = "OpenCLOn12"},
     .effect = Quirk::fuses_only_if_told,
     .reason = "one plain addition marks a whole kernel as precise, whatever FP_CONTRACT says"},
    {.when = {.platform = "rusticl", .device = "FD", .first_version = 26},
     .effect = Quirk::never_unrolls,
     .reason = "for an Adreno, Mesa 26 leaves 512 bytes of the tiled core's sums in memory"},
    {.when = {.platform = "rusticl", .device = "radeonsi", .first_version = 26},
     .effect = Quirk::never_unrolls,
     .reason = "for a Radeon, it does so where a strided convolution runs backward"},
    {.when = {.platform = "rusticl", .device = "Mali"},
     .effect = Quirk::never_unrolls,
     .reason = "for a Mali, it leaves the arrays of Winograd's transforms in memory"},
    {.when = {.platform = "QUALCOMM"},
     .effect = Quirk::never_unrolls,
     .reason = "CLBlast unrolls in the source for Qualcomm's compiler, and for Arm's"},
    {.when = {.platform = "ARM Platform"},
     .effect = Quirk::never_unrolls,
     .reason = "as for Qualcomm's"},
    {.when = {.platform = "QUALCOMM"},
     .effect = Quirk::fixed_groups_are_slow,
     .reason = "CLBlast finds that reqd_work_group_size slows an Adreno's kernels"},
    {.when = {.platform = "QUALCOMM"},
     .effect = Quirk::has_few_registers,
     .reason = "a wave that takes many leaves no room for a second"},
    {.when = {.platform = "rusticl", .device = "FD"},
     .effect = Quirk::has_few_registers,
     .reason = "the same Adreno, as Mesa names it"},
    {.when = {.device = "Adreno"},
     .effect = Quirk::has_few_registers,
     .reason = "the same Adreno, under a layer"},
    {.when = {.device = "Mali"},
     .effect = Quirk::has_few_registers,
     .reason = "a work-item has 64 at most"},
    {.when = {.device = "Mali"},
     .effect = Quirk::addresses_crowd_registers,
     .reason = "every address takes two registers, and Mesa 26 spills 4 by 4 sums beside them"},
    {.when = {.platform = "rusticl", .device = "radeonsi"},
     .effect = Quirk::hides_local_memory,
     .reason = "rusticl calls every device's local memory global"},
    {.when = {.platform = "rusticl", .device = "Intel"},
     .effect = Quirk::hides_local_memory,
     .reason = "as for radeonsi"},
    {.when = {.platform = "AMD Accelerated"},
     .effect = Quirk::schedules_greedily,
     .reason = "it moves the loads of many unrolled steps to the front, which costs registers or "
               "leaves multiply-adds unpaired"},
    {.when = {.platform = "rusticl", .device = "zink", .first_version = 26},
     .effect = Quirk::splits_vectors,
     .reason = "its SPIR-V loads and stores each element of a vector apart"},
    {.when = {.platform = "rusticl"},
     .effect = Quirk::holds_launches,
     .reason = "it starts nothing before a flush, so the host's time and the device's add up"},
    {.when = {.platform = "rusticl", .device = "zink"},
     .effect = Quirk::launches_are_slow,
     .reason = "a launch takes the host about 15 us, which is as long as a small product runs"},
    {.when = {.platform = "rusticl", .device = "zink", .first_version = 26},
     .effect = Quirk::arguments_are_slow,
     .reason = "rusticl copies each argument and its description at every launch, which takes "
               "about 1 us"},
    {.when = {.platform = "rusticl", .device = "zink"},
     .effect = Quirk::emulates_dot_products,
     .reason = "on an H100, a product in i8 takes half as long again with them as without"},
    {.when = {.platform = "clvk"},
     .effect = Quirk::buffers_on_host,
     .reason = "it puts every buffer in the host's memory, so each copy crosses the bus twice"},
    {.when = {.device = "Adreno"},
     .effect = Quirk::caches_only_images,
     .reason =
         "its first-level cache belongs to the texture unit. MNN and TFLite prefer images there"},
    {.when = {.platform = "clvk"},
     .effect = Quirk::threaded_jumps_crash,
     .reason = "where unrolled code repeats a test, LLVM's jump threading merges pointers from "
               "several branches, and clspv e00c5355 crashes on them"},
    {.when = {.platform = "NVIDIA CUDA"},
     .effect = Quirk::understates_kernel_limits,
     .reason = "it runs local arrays far above the 48 KiB that it reports, and may report "
               "work-groups of 256 for a kernel that takes more"},
    {.when = {.platform = "rusticl"},
     .effect = Quirk::understates_kernel_limits,
     .reason = "early versions give a placeholder as every kernel's work-group size"},
    {.when = {.platform = "NVIDIA CUDA"},
     .effect = Quirk::fences_the_device,
     .reason = "OpenCL C 1.2 orders nothing between work-groups, but PTX has a fence that does"},
    {.when = {.platform = "Portable Computing Language", .device = "pthread"},
     .effect = Quirk::fences_the_device,
     .reason = "its work-groups are the host's threads, and it takes Clang's own fence"},
    {.when = {.platform = "Portable Computing Language", .device = "cpu-"},
     .effect = Quirk::fences_the_device,
     .reason = "the same device, as PoCL 4 and later name it"},
    {.when = {.platform = "rusticl", .device = "zink", .first_version = 26},
     .effect = Quirk::fences_the_device,
     .reason = "it passes on a SPIR-V barrier whose scope is the device"},
    {.when = {.platform = "rusticl", .device = "zink"},
     .effect = Quirk::fences_only_atomics,
     .reason = "Vulkan's barriers order no plain access, and zink drops `volatile`"},
    {.when = {.platform = "NVIDIA CUDA", .last_version = 544},
     .effect = Quirk::local_memory_as_reported,
     .reason = "the assembler of CUDA 12.2 refuses local arrays above 48 KiB for plain sm_90"},
    {.when = {.platform = "NVIDIA CUDA", .last_version = 544},
     .effect = Quirk::lacks_tensor_maps,
     .reason = "a kernel can write a tensor map only from CUDA 12.3 on"},
    {.when = {.platform = "NVIDIA CUDA", .last_version = 554},
     .effect = Quirk::map_strides_in_16_bytes,
     .reason = "before CUDA 12.5, tensormap.replace takes a stride without its last four bits"},
    {.when = {.platform = "NVIDIA CUDA", .first_version = 580, .last_version = 580},
     .effect = Quirk::wgmma_has_run,
     .reason =
         "the edit of its PTX that wgmma needs has passed conformance on an H100 and an H200"},
});

// Too high a guess only lets the search try more ways to split the work.
constexpr std::int64_t guessed_compute_units = 64;

}  // namespace

void apply_quirks(Device& device) {
  for (const Row& quirk : quirks) {
    if (!quirk.when.matches(device)) continue;
    switch (quirk.effect) {
      case Quirk::emulates_gpu:
        device.type = DeviceType::cpu;
        device.emulates_gpu = true;
        break;
      case Quirk::binaries_are_slow:
        device.binaries_pay = false;
        break;
      case Quirk::is_gpu:
        device.type = DeviceType::gpu;
        device.has_local_memory = true;
        break;
      case Quirk::hides_local_memory:
        device.has_local_memory = true;
        break;
      case Quirk::gpu_compute_units_unknown:
        if (device.type == DeviceType::gpu && device.compute_units == 1) {
          device.compute_units = guessed_compute_units;
        }
        break;
      default:
        break;
    }
  }
}

bool has_quirk(const Device& device, Quirk wanted) {
  return std::ranges::any_of(
      quirks, [&](const Row& row) { return row.effect == wanted && row.when.matches(device); });
}

}  // namespace clsweep
