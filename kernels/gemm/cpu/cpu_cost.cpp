#include "kernels/gemm/cpu/cpu_cost.hpp"

#include "kernels/gemm/cpu/simd.hpp"

namespace clsweep::gemm {

double CpuCost::multiplying(const Blocking& blocking, std::int64_t vectors) const {
  const double rows = real(blocking.rows);
  const double panel_bytes =
      real(blocking.block_k * blocking.width * blocking.vectors * size_of(sum_type(problem_.type)));
  const double step = step_cycles(
      rows, real(vectors) * registers_for(blocking.width, problem_.type, product_.rates()),
      panel_bytes > first_cache_bytes);
  // With one vector, each strip decodes its own.
  if (product_.decoding(Role::b) > 1 && blocking.vectors == 1)
    return registers_for(blocking.width, problem_.type, product_.rates()) *
               (product_.decoding(Role::b) + rows) / 2 +
           std::max(rows - 8, 0.0);
  // Where A lies, each row takes a register for its address, and those run out.
  const double spills = blocking.packs_a ? 0 : std::max(rows - 8, 0.0);
  return step + spills + (blocking.prefetches ? 0.25 : 0);
}

// The last panel of a row may be narrower.
double CpuCost::multiplying(const Blocking& blocking) const {
  const auto [whole, rest] = std::div(ceil_div(problem_.n, blocking.width), blocking.vectors);
  return (real(whole) * multiplying(blocking, blocking.vectors) +
          (rest > 0 ? multiplying(blocking, rest) : 0)) /
         real(whole + (rest > 0 ? 1 : 0));
}

double CpuCost::packing_a(const Blocking& blocking) const {
  if (problem_.a_is_weights) return 3 * product_.decoding(Role::a) * real(blocking.width);
  return !blocking.packs_a ? 0 : operands_ == Operands::windows ? 12 : 2;
}

double CpuCost::packing_b(const Blocking& blocking) const {
  if (product_.decoding(Role::b) > 1)
    return blocking.vectors == 1 ? 0 : product_.decoding(Role::b) / 2;
  const double turning = problem_.b_transposed ? std::log2(real(blocking.width)) : 0;
  return turning + (operands_ == Operands::windows ? 10 : 1);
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
      stretches * strips * cycles_for_a_strip + (stretches - 1) * sums * 2 +
      sums * storing_cycles(problem_.type, problem_.activation);

  const double blocks = real(ceil_div(problem_.m, blocking.block_m)) *
                        real(ceil_div(problem_.n, blocking.block_n)) *
                        real(problem_.batch * blocking.split);
  // Blocks are rounded up, so together they may be more than the product.
  const double filled = real(round_up(problem_.m, blocking.rows)) *
                        real(round_up(problem_.n, blocking.vectors * blocking.width)) *
                        real(problem_.batch * blocking.split) / (blocks * rows * columns);
  const double turns = turns_of_a_core(blocks, filled, rates);
  // A core waits for what it packs. Asking ahead for B helps if it is not in the cache.
  const Supply& supply = product_.supply();
  const double hidden = !blocking.prefetches ? 0 : supply.is_cache ? 0.1 : 0.5;
  // A panel across very many rows of memory is more pages than a core can keep track of.
  const bool is_scattered =
      !supply.is_cache && !problem_.b_transposed && problem_.constant != Constant::b;
  const double scattering =
      is_scattered ? 0.6 * std::clamp(real(blocking.block_k) / 256 - 1, 0.0, 1.0) : 0;
  const double bytes = (rows * (blocking.packs_a ? 1 : 0.15) * product_.stored_bytes(Role::a) +
                        columns * (1 - hidden + scattering) * product_.stored_bytes(Role::b)) *
                       depth;
  const double waiting = bytes * std::min(blocks, rates.units) / supply.bytes_per_us;
  const double work = turns * (cycles / rates.cycles_per_us + waiting);
  // A window shows the same elements many times.
  const double traffic =
      operands_ == Operands::strided ? total_bytes(problem_) / supply.bytes_per_us : 0;
  return rates.launch_us + overlapped(work, traffic) +
         (blocking.split > 1 ? product_.reduction_us(real(blocking.split)) : 0);
}

}  // namespace clsweep::gemm
