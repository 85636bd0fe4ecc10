#include "kernels/gemm/cpu/cpu.hpp"
#include "kernels/gemm/plain/plain.hpp"
#include "kernels/gemm/registers/registers.hpp"
#include "kernels/gemm/skinny/skinny.hpp"
#include "kernels/gemm/subgroup/subgroup.hpp"
#include "kernels/gemm/tensor/tensor.hpp"
#include "kernels/gemm/tiled/tiled.hpp"

namespace clsweep {

const Families& built_in_families() {
  static const Families families{
      gemm::wgmma_family(),  gemm::mma_family(),       gemm::tiled_family(),    gemm::cpu_family(),
      gemm::skinny_family(), gemm::registers_family(), gemm::subgroup_family(), gemm::plain_family(),
  };
  return families;
}

}  // namespace clsweep
