// The cost model of cpu.cl.
#pragma once

#include "kernels/gemm/common/core.hpp"
#include "kernels/gemm/common/product_cost.hpp"

namespace clsweep::gemm {

// A config, with its blocks as they are launched.
struct Blocking {
  std::int64_t rows, vectors, width;
  bool packs_a, prefetches;
  std::int64_t block_m, block_n, block_k, split;
};

class CpuCost {
 public:
  CpuCost(const Gemm& problem, const Device& device, Operands operands)
      : problem_(problem), product_(problem, device), operands_(operands) {}

  [[nodiscard]] double time_us(const Blocking& blocking) const;

 private:
  // Cycles for one vector, or for one step of a strip.
  [[nodiscard]] double multiplying(const Blocking& blocking, std::int64_t vectors) const;
  [[nodiscard]] double multiplying(const Blocking& blocking) const;
  [[nodiscard]] double packing_a(const Blocking& blocking) const;
  [[nodiscard]] double packing_b(const Blocking& blocking) const;

  Gemm problem_;
  ProductCost product_;
  Operands operands_;
};

}  // namespace clsweep::gemm
