#pragma once

#include <ggml-cpp.h>

#include <algorithm>
#include <atomic>
#include <vector>

#include "runtime/ggml/report.hpp"

namespace clsweep::ggml {

// What all streams share.
struct Service {
  // Gives up the device for the rest of the process.
  void fail(const std::exception& error);

  const Accelerator accelerator;
  Weights weights{accelerator};
  std::atomic<bool> has_failed = false;
};

// One of ggml's back ends, which serves one llama.cpp context. What the device fails to do, a CPU
// back end does, since ggml would end the whole request.
class Stream {
 public:
  explicit Stream(Service& service);

  void set_threads(int threads) { threads_ = std::max(threads, 1); }
  ggml_status compute(ggml_cgraph& graph);
  void print_report() const { report_.print(); }

 private:
  [[nodiscard]] bool can_join(const Job& job) const;
  bool finish_jobs();
  bool try_on_device();
  bool run_on_cpu(const ggml_tensor& node);

  Service& service_;
  int threads_ = GGML_DEFAULT_N_THREADS;
  cl::CommandQueue queue_;
  std::unique_ptr<Route> route_;
  std::vector<Job> jobs_;  // that go to the device together
  ggml_backend_ptr cpu_;
  Report report_;
};

}  // namespace clsweep::ggml
