#pragma once

#include <limits>
#include <string_view>

#include "device/device.hpp"
#include "os/text.hpp"

namespace clsweep {

// Parts of the platform's and the device's name. A field left out matches anything.
struct DevicePattern {
  std::string_view platform;
  std::string_view device;
  int first_version = 0;  // of the driver
  int last_version = std::numeric_limits<int>::max();

  [[nodiscard]] bool matches(const Device& candidate) const {
    if (!contains(candidate.platform, platform) || !contains(candidate.name, device)) return false;
    const auto major = to_number<int>(candidate.driver.substr(0, candidate.driver.find('.')));
    return major.value_or(0) >= first_version && major.value_or(0) <= last_version;
  }
};

// quirks.cpp says who has each, and why.
enum class Quirk : std::uint8_t {
  is_gpu,
  emulates_gpu,
  gpu_compute_units_unknown,
  binaries_are_slow,
  compiling_holds_launches,
  inlines_by_itself,
  never_unrolls,
  hides_local_memory,
  fuses_only_if_told,
  schedules_greedily,
  splits_vectors,
  fixed_groups_are_slow,
  has_few_registers,
  addresses_crowd_registers,  // so a work-item should have few loads under way at a time
  buffers_on_host,
  caches_only_images,
  holds_launches,
  launches_are_slow,
  arguments_are_slow,
  emulates_dot_products,
  threaded_jumps_crash,
  understates_kernel_limits,
  fences_the_device,
  fences_only_atomics,
  local_memory_as_reported,
  lacks_tensor_maps,
  map_strides_in_16_bytes,
  wgmma_has_run
};

// Corrects what drivers are known to misreport.
void apply_quirks(Device& device);

bool has_quirk(const Device& device, Quirk wanted);

}  // namespace clsweep
