#include "kernels/gemm/cpu/cpu_cost.hpp"

namespace clsweep::gemm {
namespace {

constexpr double first_cache_bytes = 32 << 10;

}  // namespace

// A core does two multiply-adds and two loads a cycle, and a sum is ready after four.
double CpuCost::multiplying(const Blocking& blocking) const {
  const double rows = real(blocking.rows), vectors = real(blocking.vectors);
  const double sum_bytes = real(size_of(sum_type(problem_.type)));
  const double registers =
      std::max(real(blocking.width) * sum_bytes / (2 * product_.rates().vector_lanes), 1.0);
  const double panel_bytes = real(blocking.block_k * blocking.width) * vectors * sum_bytes;
  const double loads = std::max((rows + vectors * registers) / 2,
                                panel_bytes > first_cache_bytes ? 1.3 * vectors * registers : 0);
  const double step = overlapped(rows * vectors * registers / 2, loads, 4);
  // Where A lies, each row takes a register for its address, and those run out.
  const double spills = blocking.packs_a ? 0 : std::max(rows - 8, 0.0);
  return step + spills + (blocking.prefetches ? 0.3 : 0);
}

double CpuCost::packing_a(const Blocking& blocking) const {
  return !blocking.packs_a ? 0 : operands_ == Operands::windows ? 12 : 2;
}

double CpuCost::packing_b(const Blocking& blocking) const {
  const double turning = problem_.b_transposed ? std::log2(real(blocking.width)) : 0;
  return turning + (operands_ == Operands::windows ? 10 : 1);
}

double CpuCost::storing() const {
  return 3 + (problem_.activation >= Activation::tanh ? 12 : 0) +
         (size_of(problem_.type) < 4 ? 4 : 0);
}

double CpuCost::time_us(const Blocking& blocking) const {
  constexpr double cycles_for_a_strip = 10;
  constexpr double cycles_for_a_block = 200;
  const Rates& rates = product_.rates();
  const double rows = real(blocking.block_m), columns = real(blocking.block_n);
  const double width = real(blocking.width);
  const double depth = real(ceil_div(problem_.k, blocking.split));
  const double stretches = std::ceil(depth / real(blocking.block_k));
  const double strips = rows / real(blocking.rows) * columns / real(blocking.vectors) / width;
  const double sums = rows * columns / width;
  const double cycles =
      cycles_for_a_block + strips * depth * multiplying(blocking) +
      depth / width * (rows * packing_a(blocking) + columns * packing_b(blocking)) +
      stretches * strips * cycles_for_a_strip + (stretches - 1) * sums * 2 + sums * storing();

  const double blocks = real(ceil_div(problem_.m, blocking.block_m)) *
                        real(ceil_div(problem_.n, blocking.block_n)) *
                        real(problem_.batch * blocking.split);
  // Blocks are rounded up, so together they may be more than the product.
  const double filled = real(round_up(problem_.m, blocking.rows)) *
                        real(round_up(problem_.n, blocking.vectors * blocking.width)) *
                        real(problem_.batch * blocking.split) / (blocks * rows * columns);
  // Cores do not end together.
  constexpr double straggling = 0.06;
  const double turns = std::max(std::ceil(blocks / rates.units) * filled, 1.0) + straggling;
  // A core waits for what it packs. Asking ahead for B helps if it is not in the cache.
  const Supply& supply = product_.supply();
  const double hidden = !blocking.prefetches ? 0 : supply.is_cache ? 0.1 : 0.5;
  // A panel across many rows of memory is more streams than the hardware can follow.
  const bool is_scattered = !supply.is_cache && !problem_.b_transposed;
  const double scattering = is_scattered ? 0.6 * std::min(real(blocking.block_k) / 256, 1.0) : 0;
  const double bytes =
      (rows * (blocking.packs_a ? 1 : 0.15) + columns * (1 - hidden + scattering)) * depth *
      product_.element_bytes();
  const double waiting = bytes * std::min(blocks, rates.units) / supply.bytes_per_us;
  const double work = turns * (cycles / rates.cycles_per_us + waiting);
  // A window shows the same elements many times.
  const double traffic =
      operands_ == Operands::strided ? total_bytes(problem_) / supply.bytes_per_us : 0;
  return rates.launch_us + overlapped(work, traffic) +
         (blocking.split > 1 ? product_.reduction_us(real(blocking.split)) : 0);
}

}  // namespace clsweep::gemm
