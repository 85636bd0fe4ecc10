#include "worker/allowances.hpp"

#include "os/drivers.hpp"

namespace clsweep {

double usual_max_launch_seconds(const Device& device) {
  if (device.type == DeviceType::cpu) return 0;
  // Windows resets a GPU after 2 s, and the estimate of a launch may be well short.
  return os::resets_busy_gpus || runs_on_direct3d(device) ? 0.5 : 1;
}

std::int64_t testbed_allowance(const Device& device) {
  constexpr std::int64_t gibibyte = 1 << 30;
  const std::int64_t share = device.global_memory_bytes / 3;
  return device.shares_host() ? std::min(share, 2 * gibibyte) : share;
}

std::int64_t testbed_bytes(const Case& subject) {
  std::int64_t total = 0;
  for (const Role role : tensor_roles) {
    const Tensor shape = tensor(subject.problem, role);
    total += bytes_spanned(shape, subject.call[role]);
  }
  return total;
}

}  // namespace clsweep
