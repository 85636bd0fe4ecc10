#include "device/matrix_units.hpp"

#include <algorithm>

namespace clsweep {
namespace {

// AMD's own drivers name a device after its chip, as in "gfx90a:sramecc+:xnack-".
constexpr auto amd_chips = std::to_array<std::pair<std::string_view, MatrixUnits>>({
    {"gfx110", MatrixUnits::rdna3},
    {"gfx115", MatrixUnits::rdna3},
    {"gfx120", MatrixUnits::rdna4},
    {"gfx908", MatrixUnits::cdna1},
    {"gfx90a", MatrixUnits::cdna2},
    {"gfx94", MatrixUnits::cdna3},
    {"gfx950", MatrixUnits::cdna3},  // CDNA 4 keeps those instructions
});

}  // namespace

MatrixUnits matrix_units_of(const Device& device) {
  if (device.implementation == "amd") {
    for (const auto& [chip, units] : amd_chips) {
      if (device.name.starts_with(chip)) return units;
    }
  }
  // The instruction works only at the smallest size. At another, it can vanish with no error.
  if (!device.subgroup_sizes.empty() &&
      device.has("cl_intel_subgroup_matrix_multiply_accumulate")) {
    const std::int64_t lanes = std::ranges::min(device.subgroup_sizes);
    if (lanes == 8) return MatrixUnits::xmx_8_lanes;
    if (lanes == 16) return MatrixUnits::xmx_16_lanes;
  }
  return MatrixUnits::none;
}

double multiply_adds_a_cycle(MatrixUnits units) {
  switch (units) {
    case MatrixUnits::none:
      break;
    case MatrixUnits::rdna3:
    case MatrixUnits::cdna1:
    case MatrixUnits::cdna2:
      return 512;
    case MatrixUnits::rdna4:
    case MatrixUnits::cdna3:
    case MatrixUnits::xmx_8_lanes:
      return 1024;
    case MatrixUnits::xmx_16_lanes:
      return 2048;
  }
  return 0;
}

}  // namespace clsweep
