#include <algorithm>
#include <vector>

#include "runtime/ggml/route.hpp"

#if __has_include(<omp.h>)
#include <omp.h>
#endif

namespace clsweep::ggml {
namespace {

// After the CPU back end's last operator its threads spin for milliseconds, on the cores that the
// driver needs. Starting them again takes far less.
void dismiss_idle_threads() {
#if __has_include(<omp.h>)
  omp_pause_resource_all(omp_pause_soft);
#endif
}

class InPlaceRoute final : public Route {
 public:
  InPlaceRoute(const Accelerator& accelerator, cl::CommandQueue queue)
      : accelerator_(accelerator), queue_(std::move(queue)) {}

  bool run(std::span<const Job> jobs, int /*threads*/, Conversions& /*conversions*/) override {
    dismiss_idle_threads();
    const cl::Buffer a = over(*jobs.front().product.a, CL_MEM_READ_ONLY);
    for (const auto& [product, plan] : jobs) {
      const cl::Buffer c = over(*product.c, CL_MEM_READ_WRITE);
      if (plan) {
        enqueue_planned(product, plan.get(), a(), c());
      } else {
        const cl::Buffer b = over(*product.b, CL_MEM_READ_ONLY);
        product.enqueue(accelerator_, queue_(), Matrices::like(*product.a, a()),
                        Matrices::like(*product.b, b()), Matrices::like(*product.c, c()));
      }
      // A driver may have worked on a copy.
      queue_.enqueueUnmapMemObject(
          c, queue_.enqueueMapBuffer(c, CL_FALSE, CL_MAP_READ, 0, ggml_nbytes(product.c)));
    }
    queue_.finish();
    return true;
  }

 private:
  [[nodiscard]] cl::Buffer over(const ggml_tensor& tensor, cl_mem_flags access) const {
    return {accelerator_.context, access | CL_MEM_USE_HOST_PTR, ggml_nbytes(&tensor), tensor.data};
  }

  void enqueue_planned(const Product& product, clsweep_plan plan, cl_mem a, cl_mem c) {
    clsweep_gemm_args args;
    clsweep_gemm_args_init(&args, a, nullptr, c);
    for (std::int64_t row = 0; row < product.rows(); row += plan_rows) {
      args.m = std::min(plan_rows, product.rows() - row);
      args.offset_a = row * product.k();
      args.offset_c = row * product.n();
      require_ok(clsweep_plan_run_gemm(plan, queue_(), &args));
    }
  }

  const Accelerator& accelerator_;
  cl::CommandQueue queue_;
};

}  // namespace

std::unique_ptr<Route> in_place_route(const Accelerator& accelerator, cl::CommandQueue queue) {
  return std::make_unique<InPlaceRoute>(accelerator, std::move(queue));
}

}  // namespace clsweep::ggml
