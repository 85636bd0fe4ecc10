#include "kernels/gemm/tensor/common.hpp"

#include "device/quirks.hpp"
#include "kernels/gemm/weights/weights.hpp"

namespace clsweep::gemm {

std::int64_t static_local_bytes(const Device& device) {
  constexpr std::int64_t hopper_bytes = std::int64_t{226} * 1024;
  const bool roomy = device.ptx_level == 90 && !has_quirk(device, Quirk::local_memory_as_reported);
  return roomy ? hopper_bytes : device.local_memory_bytes;
}

void pack_to_meet(Needs needs, Planner& planner) {
  const std::int64_t chunk = 16 / size_of(planner.problem().type);
  const auto packing = [&](const Operand& operand) {
    const bool k_major = operand.k_major || needs.k_major;
    const std::int64_t run = needs.whole_chunks ? operand.whole_runs : operand.alignment;
    if (k_major == operand.k_major && run % chunk == 0) return Packing::none;
    return k_major ? Packing::k_major : Packing::row_contiguous;
  };
  planner.pack(packing(planner.a()), packing(planner.b()));
}

double packing_us_to_meet(Needs needs, const Gemm& problem, const ProductCost& cost) {
  const std::int64_t chunk = 16 / size_of(problem.type);
  return cost.packing_us(!a_is_aligned(problem, chunk) || (needs.k_major && problem.a_transposed),
                         !b_is_aligned(problem, chunk) || (needs.k_major && !problem.b_transposed));
}

Gemm once_expanded(Gemm problem) {
  problem.weights = Weights::none;
  return problem;
}

void add_expanding(const Gemm& problem, const Device& device, Offer& offer) {
  if (!problem.has_blocks()) return;
  const Tensor weights = tensor(problem, problem.a_is_weights ? Role::a : Role::b);
  offer.add_to_estimate(simple_launch_us(
      rates_of(device), 2 * decoding_instructions(weights.type) * weights.elements(),
      weights.bytes() + 2 * weights.elements()));
}

Formula add_cached(Space& space, Operands operands) {
  return space.parameter("CACHED",
                         operands == Operands::windows ? std::vector{0, 1} : std::vector{0});
}

double matrix_lanes_for(Type type, const Rates& rates) {
  if (type == Type::f64) return rates.f64_matrix_lanes;
  return rates.matrix_lanes * 2 / static_cast<double>(size_of(type));
}

}  // namespace clsweep::gemm
