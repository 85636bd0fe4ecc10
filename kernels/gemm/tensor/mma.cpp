// NVIDIA's tensor cores through mma.sync. See units/nvidia.cl.
#include "kernels/gemm/tensor/pipeline.hpp"
#include "kernels/gemm/tensor/tensor.hpp"

namespace clsweep::gemm {
namespace {

constexpr auto nvidia_menu = std::to_array<WarpGrid>({{2, 4, 64, 64},
                                                      {2, 2, 64, 64},
                                                      {4, 1, 64, 64},
                                                      {2, 2, 64, 32},
                                                      {2, 2, 32, 64},
                                                      {2, 2, 32, 32},
                                                      {4, 1, 64, 16},
                                                      {1, 4, 16, 64},
                                                      {4, 1, 16, 32},
                                                      {1, 4, 32, 16},
                                                      {2, 2, 16, 16},
                                                      {4, 1, 16, 16},
                                                      {1, 4, 16, 16},
                                                      {1, 1, 16, 16}});

UnitAnswer nvidia_unit(Type type, const Device& device) {
  if (device.ptx_level < 75) return Declined("needs NVIDIA's own driver and sm_75 or later");
  if (type == Type::f32) return Declined("tensor cores have no f32; ask for tf32");
  if (device.ptx_level < 80 && type != Type::f16 && type != Type::i8)
    return Declined("Turing's tensor cores take only f16 and i8");
  // On Hopper, mma.sync reaches little more than half of what wgmma does.
  return MatrixUnit{.lanes = 32,
                    .menu = nvidia_menu,
                    .speed = device.ptx_level == 90 && type != Type::f64 ? 0.5 : 1,
                    .moves_data = true};
}

}  // namespace

const Core& mma_core() {
  static const Pipeline core(
      {.name = "mma",
       .prelude = {"gemm/tensor/ptx.cl"},
       .files = {"gemm/tensor/units/nvidia_copies.cl", "gemm/tensor/units/nvidia.cl",
                 "gemm/tensor/units/nvidia_sums.cl"},
       .trust = Trust::always,  // it uses nothing but documented PTX
       .unit_for = nvidia_unit});
  return core;
}

}  // namespace clsweep::gemm
