// How fast a device's parts are, for estimating what a kernel will take.
#pragma once

#include "device/device.hpp"

namespace clsweep {

// A unit is what runs a whole work-group: a core, or a GPU's multiprocessor.
struct Rates {
  bool is_cpu = false;  // it runs one work-group at a time, and its caches hide their latency
  double units = 1;
  double cycles_per_us = 0;
  double launch_us = 0;
  bool launches_overlap = false;  // the host sends the next while the device works on this one

  // Multiply-adds of one unit in a cycle.
  double lanes = 0;         // in f32, by separate work-items
  double vector_lanes = 0;  // in f32, by one work-item's SIMD vectors
  double matrix_lanes = 0;  // in f16, by its matrix units at their best
  double f64_share = 0;     // of `lanes`
  double f64_matrix_lanes = 0;

  double item_registers = 0;  // the words that a work-item can hold and spill none
  double local_bytes = 0;     // of one unit
  double cache_bytes = 0;     // of the last level
  double memory_bytes_per_us = 0;

  // For so many cycles of single units, spread over all of them.
  [[nodiscard]] double shared_us(double cycles) const { return cycles / units / cycles_per_us; }
};

// Whether a build option doubles a work-item's registers, to Rates::item_registers.
bool can_double_registers(const Device& device);

// From the description, and from the probes if they have run.
Rates rates_of(const Device& device);

}  // namespace clsweep
