// For launches whose only purpose is to make the driver compile.
#pragma once

#include "kernels/call.hpp"
#include "runtime/executable.hpp"

namespace clsweep {

// A CPU driver leaves much of its compiling to the first launch, and caches that too. OpenCLOn12
// does so as well, but a builder's launch would disturb what is being timed on that GPU.
inline bool compiles_at_first_launch(const Device& device) {
  return device.type == DeviceType::cpu;
}

// Buffers of the right sizes that hold nothing in particular.
struct SpareOperands {
  SpareOperands(cl_context context, const Problem& problem, const Call& call,
                std::int64_t scratch_bytes);

  std::vector<opencl::Buffer> buffers;
  Bindings bindings;
};

}  // namespace clsweep
