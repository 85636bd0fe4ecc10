#include "kernels/gemm/tensor/common.hpp"

#include "device/quirks.hpp"

namespace clsweep::gemm {

std::int64_t static_local_bytes(const Device& device) {
  constexpr std::int64_t hopper_bytes = std::int64_t{226} * 1024;
  const bool roomy = device.ptx_level == 90 && !has_quirk(device, Quirk::local_memory_as_reported);
  return roomy ? hopper_bytes : device.local_memory_bytes;
}

bool needs_k_major(Type type) { return type == Type::i8 || type == Type::tf32; }

void pack_for_tensor_cores(Planner& planner) {
  const Type type = planner.problem().type;
  const auto packing = [&](const Operand& operand) {
    const bool k_major = operand.k_major || needs_k_major(type);
    if (k_major == operand.k_major && operand.aligned_to(16 / size_of(type))) return Packing::none;
    return k_major ? Packing::k_major : Packing::row_contiguous;
  };
  planner.pack(packing(planner.a()), packing(planner.b()));
}

double packing_us_for_tensor_cores(const Gemm& problem, const ProductCost& cost) {
  const std::int64_t run = 16 / size_of(problem.type);
  const bool along_k = needs_k_major(problem.type);
  return cost.packing_us(!a_is_aligned(problem, run) || (along_k && problem.a_transposed),
                         !b_is_aligned(problem, run) || (along_k && !problem.b_transposed));
}

double matrix_lanes_for(Type type, const Rates& rates) {
  if (type == Type::f64) return rates.f64_matrix_lanes;
  return rates.matrix_lanes * 2 / static_cast<double>(size_of(type));
}

}  // namespace clsweep::gemm
