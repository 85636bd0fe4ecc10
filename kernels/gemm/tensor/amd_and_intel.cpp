// AMD's and Intel's matrix units. See units/blocks.cl.
#include "device/matrix_units.hpp"
#include "kernels/gemm/tensor/pipeline.hpp"
#include "kernels/gemm/tensor/tensor.hpp"

namespace clsweep::gemm {
namespace {

// AMD's drivers allow 256 work-items in a group.
constexpr auto rdna_menu = std::to_array<WarpGrid>({{2, 4, 64, 32},
                                                    {4, 2, 32, 32},
                                                    {2, 2, 32, 32},
                                                    {4, 1, 32, 16},
                                                    {1, 4, 32, 16},
                                                    {1, 4, 16, 16},
                                                    {2, 2, 16, 16},
                                                    {1, 1, 16, 16}});

constexpr auto cdna_menu = std::to_array<WarpGrid>({{2, 2, 64, 64},
                                                    {2, 2, 64, 32},
                                                    {2, 2, 32, 32},
                                                    {4, 1, 32, 16},
                                                    {1, 4, 32, 16},
                                                    {1, 4, 16, 16},
                                                    {2, 2, 16, 16},
                                                    {1, 1, 16, 16}});

// Intel's warps are narrow, so a tile takes many.
constexpr auto xmx_8_menu = std::to_array<WarpGrid>({{4, 8, 32, 16},
                                                     {4, 4, 32, 16},
                                                     {4, 4, 16, 16},
                                                     {8, 1, 16, 16},
                                                     {1, 4, 16, 16},
                                                     {2, 2, 16, 16}});

constexpr auto xmx_16_menu = std::to_array<WarpGrid>({{4, 8, 32, 32},
                                                      {4, 4, 32, 32},
                                                      {2, 4, 32, 16},
                                                      {8, 1, 16, 16},
                                                      {1, 4, 16, 16},
                                                      {2, 2, 16, 16}});

UnitAnswer if_it_takes(Type type, MatrixUnit unit) {
  if (type != Type::f16 && type != Type::bf16 && type != Type::i8)
    return Declined("takes only f16, bf16 and i8");
  return unit;
}

// Before RDNA 4 and CDNA 3, bytes are no faster than 16 bits.
double speed_of(Type type, bool doubles_bytes) {
  return type == Type::i8 && !doubles_bytes ? 0.5 : 1;
}

UnitAnswer rdna_unit(Type type, const Device& device) {
  const MatrixUnits units = matrix_units_of(device);
  if (units != MatrixUnits::rdna3 && units != MatrixUnits::rdna4)
    return Declined("needs AMD's own driver and RDNA 3 or 4");
  const int generation = units == MatrixUnits::rdna3 ? 3 : 4;
  return if_it_takes(type, {.lanes = 32,
                            .menu = rdna_menu,
                            .speed = speed_of(type, generation == 4),
                            .fragment_words = generation == 3 ? 8 : 4,
                            .macros = {{"RDNA", generation}, {"STRAIGHT", 1}}});
}

UnitAnswer cdna_unit(Type type, const Device& device) {
  const MatrixUnits units = matrix_units_of(device);
  if (units < MatrixUnits::cdna1 || units > MatrixUnits::cdna3)
    return Declined("needs AMD's own driver and CDNA");
  const int generation = 1 + static_cast<int>(units) - static_cast<int>(MatrixUnits::cdna1);
  if (generation == 1 && type == Type::bf16) return Declined("takes bf16 only from CDNA 2 on");
  return if_it_takes(type, {.lanes = 64,
                            .menu = cdna_menu,
                            .speed = speed_of(type, generation == 3),
                            .fragment_words = 2,
                            .macros = {{"CDNA", generation}}});
}

UnitAnswer xmx_unit(Type type, const Device& device) {
  const MatrixUnits units = matrix_units_of(device);
  if (units != MatrixUnits::xmx_8_lanes && units != MatrixUnits::xmx_16_lanes)
    return Declined("needs cl_intel_subgroup_matrix_multiply_accumulate");
  const bool narrow = units == MatrixUnits::xmx_8_lanes;
  return if_it_takes(type, {.lanes = narrow ? 8 : 16,
                            .menu = narrow ? std::span<const WarpGrid>(xmx_8_menu) : xmx_16_menu,
                            .warps_a_side = {1, 2, 4, 8},
                            .fragment_words = narrow ? 16 : 8,
                            .options = "-cl-intel-256-GRF-per-thread"});
}

Files around(std::string_view instruction) {
  return {"gemm/tensor/units/words.cl", instruction, "gemm/tensor/units/blocks.cl"};
}

}  // namespace

UnitKind wmma_kind() {
  return {.name = "wmma", .files = around("gemm/tensor/units/amd.cl"), .unit_for = rdna_unit};
}

UnitKind mfma_kind() {
  return {.name = "mfma", .files = around("gemm/tensor/units/amd.cl"), .unit_for = cdna_unit};
}

UnitKind xmx_kind() {
  return {.name = "xmx", .files = around("gemm/tensor/units/intel.cl"), .unit_for = xmx_unit};
}

UnitKind in_plain_code(UnitKind kind, Device owner) {
  kind.files.insert(kind.files.end() - 1, "gemm/tensor/units/plain.cl");
  kind.unit_for = [own = std::move(kind.unit_for), owner = std::move(owner)](Type type,
                                                                             const Device&) {
    UnitAnswer answer = own(type, owner);
    if (auto* unit = std::get_if<MatrixUnit>(&answer)) unit->options.clear();
    return answer;
  };
  return kind;
}

const Core& wmma_core() {
  static const Pipeline core(wmma_kind());
  return core;
}

const Core& mfma_core() {
  static const Pipeline core(mfma_kind());
  return core;
}

const Core& xmx_core() {
  static const Pipeline core(xmx_kind());
  return core;
}

}  // namespace clsweep::gemm
