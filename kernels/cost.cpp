#include "kernels/cost.hpp"

namespace clsweep {

Supply supply_of(const Rates& rates, double bytes, bool is_cold) {
  const double cache_speed_up = rates.is_cpu ? 3 : 1.5;
  const bool cached = !is_cold && 2 * bytes <= rates.cache_bytes;
  const double latency_us = cached ? 0.4 : 0.75;
  return {rates.memory_bytes_per_us * (cached ? cache_speed_up : 1), rates.is_cpu ? 0 : latency_us,
          cached};
}

Supply supply_of(const Rates& rates, const Problem& problem) {
  return supply_of(rates, total_bytes(problem), constant_of(problem).has_value());
}

double total_bytes(const Problem& problem) {
  double bytes = 0;
  for (const Role role : tensor_roles) bytes += tensor(problem, role).bytes();
  return bytes;
}

double with_launch_us(const Rates& rates, double work_us) {
  if (!rates.launches_overlap) return rates.launch_us + work_us;
  constexpr double share_on_the_device = 0.15;
  return overlapped(rates.launch_us, share_on_the_device * rates.launch_us + work_us);
}

double simple_launch_us(const Rates& rates, double instructions, double bytes) {
  const Supply supply = supply_of(rates, bytes);
  return with_launch_us(
      rates, 2 * supply.latency_us + overlapped(rates.shared_us(instructions / rates.lanes),
                                                bytes / supply.bytes_per_us));
}

}  // namespace clsweep
