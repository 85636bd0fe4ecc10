#include "worker/sampling.hpp"

#include <cmath>

#include "device/quirks.hpp"

namespace clsweep {

Timing summarize(std::vector<double> samples_us) {
  std::ranges::sort(samples_us);
  const std::size_t count = samples_us.size();
  const double median = samples_us.at((count - 1) / 2);
  return {median, (samples_us[count - 1 - count / 4] - samples_us[count / 4]) / median};
}

std::int64_t calls_per_sample(double time_us) {
  constexpr double sample_us = 1000;
  return std::llround(std::clamp(std::ceil(sample_us / time_us), 1.0, 200.0));
}

// Until the first flush, such a device stands idle.
int samples_long_on(const Device& device, int wanted) {
  return std::max(wanted, has_quirk(device, Quirk::holds_launches) ? 10 : 1);
}

}  // namespace clsweep
