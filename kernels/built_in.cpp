#include "kernels/conv/direct/direct.hpp"
#include "kernels/conv/families.hpp"
#include "kernels/gemm/cpu/cpu.hpp"
#include "kernels/gemm/dots/dots.hpp"
#include "kernels/gemm/plain/plain.hpp"
#include "kernels/gemm/qmma/qmma.hpp"
#include "kernels/gemm/registers/registers.hpp"
#include "kernels/gemm/skinny/skinny.hpp"
#include "kernels/gemm/subgroup/subgroup.hpp"
#include "kernels/gemm/tensor/tensor.hpp"
#include "kernels/gemm/tiled/tiled.hpp"

namespace clsweep {

// Of two that promise the same, the earlier is the default.
const Families& built_in_families() {
  using namespace gemm;
  static const Families families{
      gemm_family(wgmma_core()),
      gemm_family(mma_core()),
      gemm_family(qmma_core()),
      gemm_family(qwgmma_core()),
      gemm_family(wmma_core()),
      gemm_family(mfma_core()),
      gemm_family(xmx_core()),
      gemm_family(tiled_core()),
      gemm_family(cpu_core()),
      gemm_family(dots_core()),
      gemm_family(skinny_core()),
      gemm_family(registers_core()),
      gemm_family(subgroup_core()),
      gemm_family(plain_core()),
      conv::planes_family(),
      conv::depthwise_family(),
      conv::grouped_family(),
      conv::pointwise_family(wgmma_core()),
      conv::implicit_family(wgmma_core(), conv::Reading::chunks),
      conv::implicit_family(mma_core(), conv::Reading::chunks),
      conv::implicit_family(wmma_core(), conv::Reading::chunks),
      conv::implicit_family(mfma_core(), conv::Reading::chunks),
      conv::implicit_family(xmx_core(), conv::Reading::chunks),
      conv::implicit_family(tiled_core()),
      conv::implicit_family(cpu_core()),
      conv::implicit_family(registers_core()),
      conv::pointwise_family(mma_core()),
      conv::pointwise_family(wmma_core()),
      conv::pointwise_family(mfma_core()),
      conv::pointwise_family(xmx_core()),
      conv::pointwise_family(tiled_core()),
      conv::pointwise_family(cpu_core()),
      conv::winograd_family(tiled_core()),
      conv::winograd_family(cpu_core()),
      conv::direct_family(),
      conv::naive_family(),
  };
  return families;
}

}  // namespace clsweep
