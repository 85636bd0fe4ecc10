#pragma once

#include "device/opencl/programs.hpp"
#include "worker/requests.hpp"

namespace clsweep {

struct ProbeSite {
  cl_context context;
  cl_device_id handle;
  const Device& device;
  opencl::Programs& programs;
  std::function<void()> once_built;
};

// The reading is in microseconds for `launch`, GB/s for `bandwidth`, GFLOP/s for `arithmetic`, and
// 10^9 a second for stores. For `cache` it is in bytes, and for `timer` the events' time over the
// host's. `answer` has none, and is wrong or not.
Report run_probe(Probe kind, const ProbeSite& site);

}  // namespace clsweep
