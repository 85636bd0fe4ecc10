#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "os/text.hpp"

namespace clsweep {

enum class DeviceType : std::uint8_t { gpu, cpu, accelerator };
inline constexpr Names<DeviceType, 3> device_type_names{{"gpu", "cpu", "accelerator"}};

// Tells apart builds or settings of a driver that it does not report itself.
inline constexpr const char* driver_label_variable = "CLSWEEP_DRIVER_LABEL";

// PCI vendor ids.
inline constexpr std::int64_t amd_vendor = 0x1002;
inline constexpr std::int64_t intel_vendor = 0x8086;
inline constexpr std::int64_t nvidia_vendor = 0x10de;

// What probes have measured in a worker. All are 0 until then.
struct Probed {
  double launch_us = 0;
  double gigabytes_a_second = 0;  // of memory, read and written
  double gflops = 0;
  double cache_bytes = 0;

  bool operator==(const Probed&) const = default;
};

// One device as one implementation presents it.
struct Device {
  std::string id;        // names it on this machine
  std::string target;    // names it in databases and across machines
  std::string hardware;  // equal for two entries that are one physical device

  std::string name;
  std::string vendor;
  std::string platform;
  std::string implementation;
  bool layered = false;
  std::string layered_on;  // such as "Vulkan"
  std::string driver;
  std::string driver_build;  // some drivers never change their version
  std::string driver_uuid;   // a layer gives that of the driver beneath
  std::string label;         // from driver_label_variable
  std::string board;         // the card's own name, where the driver names only its chip
  std::string location;      // a UUID or a PCI address, if the driver gives one
  std::map<std::string, std::string> addresses;  // by kind: "uuid", "luid" or "pci"
  std::int64_t vendor_id = 0;

  DeviceType type = DeviceType::gpu;
  bool emulates_gpu = false;  // a CPU whose driver spreads work-items over SIMD lanes
  bool takes_spirv = false;
  bool shares_host_memory = false;
  bool has_local_memory = true;  // false where it is only a part of global memory
  bool has_int64 = true;         // the embedded profile may lack `long`
  bool binaries_pay = true;      // whether keeping a program's binary saves time
  std::int64_t compute_units = 1;
  std::int64_t max_group_size = 1;
  std::int64_t local_memory_bytes = 0;
  std::int64_t global_memory_bytes = 0;
  std::int64_t max_buffer_bytes = 0;
  std::int64_t vector_bytes = 4;    // of a SIMD register
  std::int64_t ptx_level = 0;       // 90 for sm_90; 0 if the compiler takes no PTX
  std::int64_t clock_mhz = 0;       // 0 if the driver does not say
  std::int64_t cache_bytes = 0;     // likewise; NVIDIA's is that of its first level
  std::int64_t max_image_side = 0;  // in pixels, of a 2D image; 0 if it has no images
  std::vector<std::int64_t> subgroup_sizes;
  std::set<std::string> extensions;
  Probed probed;

  [[nodiscard]] bool has(const std::string& extension) const {
    return extensions.contains(extension);
  }
  // Whether work on the host disturbs this device's timings.
  [[nodiscard]] bool shares_host() const { return type == DeviceType::cpu || shares_host_memory; }
};

inline bool runs_on_direct3d(const Device& device) { return device.layered_on == "Direct3D 12"; }

// Completes what a driver reported with its implementation, its quirks and its target.
Device identified(Device reported);

// Gives the entries of one machine their ids, and finds those that are the same hardware.
void name_entries(std::vector<Device>& devices);

enum class Pairing : std::uint8_t { same, guessed, different };
inline constexpr Names<Pairing, 3> pairing_names{{"same", "guessed", "different"}};
// Whether two entries of one machine are one piece of hardware. By vendor and name, that is a
// guess.
Pairing pairing_of(const Device& a, const Device& b);

// The device's name without what a driver adds about itself.
std::string model_of(const Device& device);
// Safe in a URL, a file name and a shell.
std::string slug(const std::string& text);

// How well one device's configs should suit another: 0 if not at all, higher for closer kin.
int kinship(const Device& a, const Device& b);

// The positions of the devices that `--device` names. Throws if it is unknown or ambiguous.
std::vector<std::size_t> select_devices(const std::vector<Device>& devices,
                                        const std::string& selector);

}  // namespace clsweep
