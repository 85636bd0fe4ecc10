#include "device/rates.hpp"

#include <algorithm>
#include <cmath>

#include "device/matrix_units.hpp"
#include "device/quirks.hpp"

namespace clsweep {
namespace {

constexpr double kibibyte = 1024;
constexpr double usual_registers = 160;

// One multiprocessor of NVIDIA's, by its maker's data. Memory and cache are a typical card's share.
struct Generation {
  std::int64_t ptx_level;
  double lanes, matrix_lanes, f64_lanes, f64_matrix_lanes;
  double local_kib, cache_kib, memory_bytes_a_cycle;
};

// The last row that is not above a device's level applies. The first is for every other GPU too.
constexpr auto generations = std::to_array<Generation>({
    {0, 128, 0, 4, 0, 64, 64, 5},
    {70, 64, 512, 2, 0, 64, 80, 5},
    {80, 64, 1024, 32, 64, 164, 380, 11},
    {86, 128, 384, 2, 2, 100, 75, 5},
    {89, 128, 384, 2, 2, 100, 570, 3},
    {90, 128, 2048, 64, 128, 228, 380, 12},
    {120, 128, 384, 2, 2, 100, 570, 4},
});

Rates cpu_rates(const Device& device) {
  constexpr double bytes_per_us_of_a_core = 12'000;
  constexpr double cores_that_fill_the_bus = 6;
  const auto cores = static_cast<double>(device.compute_units);
  const double width = std::max(static_cast<double>(device.vector_bytes) / 4, 4.0);
  return {.is_cpu = true,
          .units = cores,
          .cycles_per_us = 3000,
          .launch_us = 10,
          .lanes = device.emulates_gpu ? 8.0 : 2.0,
          .vector_lanes = 2 * width,
          .f64_share = 0.5,
          .item_registers = usual_registers,
          .local_bytes = static_cast<double>(device.local_memory_bytes),
          .cache_bytes = cores * 2048 * kibibyte,
          .memory_bytes_per_us = bytes_per_us_of_a_core * std::min(cores, cores_that_fill_the_bus)};
}

double units_of(const Device& device) {
  // Intel's own driver counts execution units, of which 16 share a work-group.
  if (device.vendor_id == intel_vendor && device.implementation == "intel")
    return std::max(static_cast<double>(device.compute_units) / 16, 1.0);
  if (!has_quirk(device, Quirk::gpu_compute_units_unknown) || device.shares_host_memory)
    return std::max(static_cast<double>(device.compute_units), 1.0);
  // Cards have about four for each GiB, up to the largest chips that are made.
  return std::clamp(static_cast<double>(device.global_memory_bytes >> 28), 16.0, 128.0);
}

double registers_of(const Device& device) {
  if (has_quirk(device, Quirk::has_few_registers)) return 72;
  // Intel's compiler keeps some for its messages to memory.
  if (device.vendor_id == intel_vendor) return (can_double_registers(device) ? 256 : 128) - 8;
  const bool has_many = device.vendor_id == nvidia_vendor || device.implementation == "amd";
  return has_many ? 256 : usual_registers;
}

Rates gpu_rates(const Device& device) {
  constexpr double bytes_per_us_of_a_bus = 60'000;
  const Generation& kind =
      *(std::ranges::upper_bound(generations, device.ptx_level, {}, &Generation::ptx_level) - 1);
  const double units = units_of(device);
  const double clock = device.clock_mhz >= 100 ? static_cast<double>(device.clock_mhz) : 1500;
  const bool over_a_bus = device.shares_host_memory || has_quirk(device, Quirk::buffers_on_host);
  return {
      .units = units,
      .cycles_per_us = clock,
      .launch_us = has_quirk(device, Quirk::launches_are_slow) ? 15.0 : 6.0,
      .launches_overlap = !has_quirk(device, Quirk::holds_launches),
      .lanes = kind.lanes,
      .vector_lanes = kind.lanes,
      .matrix_lanes = std::max(kind.matrix_lanes, multiply_adds_a_cycle(matrix_units_of(device))),
      .f64_share = kind.f64_lanes / kind.lanes,
      .f64_matrix_lanes = kind.f64_matrix_lanes,
      .item_registers = registers_of(device),
      .local_bytes =
          std::max(kind.local_kib * kibibyte, static_cast<double>(device.local_memory_bytes)),
      .cache_bytes = units * kind.cache_kib * kibibyte,
      .memory_bytes_per_us =
          over_a_bus ? bytes_per_us_of_a_bus : units * clock * kind.memory_bytes_a_cycle};
}

// A probe that ran on a busy machine must not make nonsense of the rest.
double near(double expected, double measured) {
  constexpr double furthest = 8;
  return measured > 0 ? std::clamp(measured, expected / furthest, expected * furthest) : expected;
}

}  // namespace

// Intel's GPUs that have matrix units all can. Nothing tells apart those others that can.
bool can_double_registers(const Device& device) {
  return device.implementation == "intel" && device.type == DeviceType::gpu &&
         device.has("cl_intel_subgroup_matrix_multiply_accumulate");
}

Rates rates_of(const Device& device) {
  Rates rates = device.type == DeviceType::cpu ? cpu_rates(device) : gpu_rates(device);
  const Probed& probed = device.probed;
  rates.cache_bytes =
      std::max({rates.cache_bytes, static_cast<double>(device.cache_bytes), probed.cache_bytes});
  rates.launch_us = near(rates.launch_us, probed.launch_us);
  rates.memory_bytes_per_us = near(rates.memory_bytes_per_us, probed.gigabytes_a_second * 1e3);
  const double lanes = device.emulates_gpu ? rates.lanes : rates.vector_lanes;
  const double gflops = 2 * rates.units * lanes * rates.cycles_per_us / 1e3;
  const double surprise = near(gflops, probed.gflops) / gflops;
  if (!rates.is_cpu && has_quirk(device, Quirk::gpu_compute_units_unknown)) {
    rates.units = std::round(std::max(rates.units * surprise, 1.0));
  } else {
    rates.cycles_per_us *= surprise;
  }
  return rates;
}

}  // namespace clsweep
