#pragma once

#include <chrono>
#include <memory>
#include <span>

#include "runtime/ggml/weights.hpp"

namespace clsweep::ggml {

struct Job {
  Product product;
  Plan plan;  // null if B may change
};

using Clock = std::chrono::steady_clock;

// The host's time for converting activations and results.
struct Conversions {
  Clock::duration in{}, out{};
};

// A way for activations to reach the device, and for results to come back.
class Route {
 public:
  virtual ~Route() = default;

  // Runs one job with no plan, or jobs with plans whose A and type are the same, and waits for
  // them. False if some result was beyond the range of that type.
  virtual bool run(std::span<const Job> jobs, int threads, Conversions& conversions) = 0;
};

// For a CPU device, whose kernels work on ggml's own memory.
std::unique_ptr<Route> in_place_route(const Accelerator& accelerator, cl::CommandQueue queue);
// For any other device, through pinned memory.
std::unique_ptr<Route> staged_route(const Accelerator& accelerator, cl::CommandQueue queue);

}  // namespace clsweep::ggml
