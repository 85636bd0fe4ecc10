#include "kernels/gemm/tensor/common.hpp"

namespace clsweep::gemm {

std::int64_t static_local_bytes(const Device& device) {
  constexpr std::int64_t hopper_bytes = std::int64_t{226} * 1024;
  return device.ptx_level == 90 ? hopper_bytes : device.local_memory_bytes;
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

}  // namespace clsweep::gemm
