// Which of AMD's and Intel's matrix units a device's compiler can reach. For NVIDIA's, see
// Device::ptx_level.
#pragma once

#include "device/device.hpp"

namespace clsweep {

enum class MatrixUnits : std::uint8_t {
  none,
  rdna3,
  rdna4,
  cdna1,
  cdna2,
  cdna3,
  xmx_8_lanes,
  xmx_16_lanes
};

MatrixUnits matrix_units_of(const Device& device);

// Multiply-adds in f16 in a cycle, of one unit as Rates counts them, by the makers' data.
double multiply_adds_a_cycle(MatrixUnits units);

}  // namespace clsweep
