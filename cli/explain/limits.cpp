#include "cli/explain/limits.hpp"

#include <fmt/core.h>

#include "kernels/cost.hpp"
#include "kernels/gemm/tensor/common.hpp"
#include "reports/wording.hpp"

namespace clsweep::cli {
namespace {

Limit arithmetic_limit(const Device& device, const Rates& rates, const Problem& problem) {
  const Type type = type_of(problem);
  const double plain_lanes = (device.emulates_gpu ? rates.lanes : rates.vector_lanes) *
                             (type == Type::f64 ? rates.f64_share : 1);
  const double matrix_lanes = type == Type::f32 ? 0 : gemm::matrix_lanes_for(type, rates);
  const double least_us = rates.shared_us(flops(problem) / 2 / std::max(plain_lanes, matrix_lanes));
  return {"arithmetic", least_us,
          fmt::format("{} MFLOP at {} GFLOP/s{}", figure(flops(problem) / 1e6),
                      figure(flops(problem) / least_us / 1e3),
                      matrix_lanes > plain_lanes ? ", on matrix units" : "")};
}

Limit memory_limit(const Rates& rates, const Problem& problem) {
  const Supply supply = supply_of(rates, problem);
  const double bytes = total_bytes(problem);
  return {"memory", bytes / supply.bytes_per_us,
          fmt::format("{} MB at {} GB/s{}", figure(bytes / 1e6), figure(supply.bytes_per_us / 1e3),
                      supply.is_cache ? ", from the cache" : "")};
}

}  // namespace

std::vector<Limit> limits_on(const Device& device, const Problem& problem) {
  const Rates rates = rates_of(device);
  // A tuned kernel can far outrun the probe of arithmetic, so that only ever raises the limit.
  Device described = device;
  described.probed = {};
  std::vector<Limit> limits{std::ranges::min(arithmetic_limit(device, rates, problem),
                                             arithmetic_limit(device, rates_of(described), problem),
                                             {}, &Limit::least_us),
                            memory_limit(rates, problem),
                            {"launch", rates.launch_us, "one launch of an empty kernel"}};
  std::ranges::stable_sort(limits, std::greater(), &Limit::least_us);
  return limits;
}

}  // namespace clsweep::cli
