#include "tests/compilers/devices.hpp"

#include <stdexcept>

namespace clsweep {
namespace {

constexpr std::int64_t kib = 1 << 10;
constexpr std::int64_t gib = 1 << 30;

struct Chip {
  std::string name;
  std::int64_t compute_units;
  std::int64_t clock_mhz;
  std::int64_t memory_gib;
  std::int64_t local_kib = 64;
  bool shares_host_memory = false;
};

Device gpu_on(std::string platform, std::string driver, std::int64_t vendor_id, const Chip& chip) {
  Device device;
  device.name = chip.name;
  device.platform = std::move(platform);
  device.driver = std::move(driver);
  device.vendor_id = vendor_id;
  device.shares_host_memory = chip.shares_host_memory;
  device.compute_units = chip.compute_units;
  device.clock_mhz = chip.clock_mhz;
  device.max_group_size = 1024;
  device.max_image_side = 16384;
  device.local_memory_bytes = chip.local_kib * kib;
  device.global_memory_bytes = chip.memory_gib * gib;
  device.max_buffer_bytes = std::min(device.global_memory_bytes / 2, 4 * gib);
  return device;
}

// On RDNA, what it calls a compute unit is two of them.
Device on_rocm(const Chip& chip) {
  Device device = gpu_on("AMD Accelerated Parallel Processing", "3649.0 (HSA1.1,LC)", 0x1002, chip);
  device.max_group_size = 256;
  device.extensions = {"cl_khr_fp16", "cl_khr_fp64", "cl_khr_subgroups", "cl_amd_media_ops",
                       "cl_amd_device_attribute_query"};
  return device;
}

// Its compute units are vector engines. `ocloc query CL_DEVICE_EXTENSIONS` lists the extensions.
Device on_intel(const Chip& chip, std::vector<std::int64_t> subgroup_sizes,
                std::set<std::string> extensions) {
  Device device = gpu_on("Intel(R) OpenCL Graphics", "26.27.039122", intel_vendor, chip);
  device.subgroup_sizes = std::move(subgroup_sizes);
  device.extensions = std::move(extensions);
  device.extensions.insert({"cl_khr_fp16", "cl_khr_integer_dot_product", "cl_intel_subgroups",
                            "cl_intel_subgroups_short", "cl_intel_subgroups_char",
                            "cl_intel_subgroup_local_block_io", "cl_intel_required_subgroup_size"});
  return device;
}

Device on_rusticl(std::int64_t vendor_id, const Chip& chip, std::int64_t max_group_size = 1024) {
  Device device = gpu_on("rusticl", "26.2.6", vendor_id, chip);
  device.max_group_size = max_group_size;
  device.has_local_memory = false;
  device.extensions = {"cl_khr_fp16", "cl_khr_integer_dot_product"};
  return device;
}

Device on_nvidia(const Chip& chip, std::int64_t ptx_level) {
  Device device = gpu_on("NVIDIA CUDA", "580.95.05", nvidia_vendor, chip);
  device.ptx_level = ptx_level;
  device.extensions = {"cl_khr_fp64"};
  return device;
}

Device on_pocl() {
  Device device = gpu_on("Portable Computing Language", "3.1", 0, {"pthread", 8, 0, 16, 512, true});
  device.type = DeviceType::cpu;
  device.vector_bytes = 32;
  device.extensions = {"cl_khr_fp64"};
  return device;
}

std::map<std::string, Device> reported_devices() {
  const std::string xmx = "cl_intel_subgroup_matrix_multiply_accumulate";
  const std::string bf16 = "cl_intel_bfloat16_conversions";
  const std::string f64 = "cl_khr_fp64";
  return {
      {"gfx1030", on_rocm({"gfx1030", 36, 2250, 16})},
      {"gfx1100", on_rocm({"gfx1100", 48, 2500, 24})},
      {"gfx1201", on_rocm({"gfx1201", 32, 2400, 16})},
      {"gfx90a", on_rocm({"gfx90a:sramecc+:xnack-", 104, 1700, 64})},
      {"gfx942", on_rocm({"gfx942:sramecc+:xnack-", 304, 2100, 192})},
      {"tgllp",
       on_intel({"Intel(R) Iris(R) Xe Graphics", 96, 1300, 12, 64, true}, {8, 16, 32}, {})},
      {"dg2",
       on_intel({"Intel(R) Arc(TM) A770 Graphics", 512, 2400, 16}, {8, 16, 32}, {xmx, bf16})},
      {"mtl", on_intel({"Intel(R) Arc(TM) Graphics", 128, 2250, 14, 64, true}, {8, 16, 32}, {f64})},
      {"bmg", on_intel({"Intel(R) Arc(TM) B580 Graphics", 160, 2850, 12, 128}, {16, 32},
                       {xmx, bf16, f64})},
      {"pvc", on_intel({"Intel(R) Data Center GPU Max 1100", 448, 1550, 48, 128}, {16, 32},
                       {xmx, bf16, f64})},
      {"openclon12", gpu_on("OpenCLOn12", "1.1.0", 0x1002, {"AMD Radeon RX 7600", 1, 0, 8, 32})},
      {"radeonsi", on_rusticl(0x1002, {"AMD Radeon RX 7900 XTX (radeonsi, navi31, ACO, DRM 3.64)",
                                       96, 2500, 24})},
      {"adreno", on_rusticl(0x5143, {"FD740", 6, 680, 8, 32, true})},
      {"mali", on_rusticl(0, {"Mali-G57 (Panfrost)", 4, 800, 4, 32, true}, 256)},
      {"sm_75", on_nvidia({"Tesla T4", 40, 1590, 16, 48}, 75)},
      {"sm_86", on_nvidia({"NVIDIA GeForce RTX 3080", 68, 1710, 10, 48}, 86)},
      {"sm_90", on_nvidia({"NVIDIA H100 80GB HBM3", 132, 1980, 80, 48}, 90)},
      {"cpu", on_pocl()},
  };
}

}  // namespace

Device described_device(const std::string& name) {
  const auto devices = reported_devices();
  if (!devices.contains(name)) throw std::runtime_error("no device is described as " + name);
  return identified(devices.at(name));
}

}  // namespace clsweep
