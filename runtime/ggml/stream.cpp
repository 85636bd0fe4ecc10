#include "runtime/ggml/stream.hpp"

#include <fmt/format.h>

namespace clsweep::ggml {

void Service::fail(const std::exception& error) {
  if (has_failed.exchange(true)) return;
  tell_user(
      fmt::format("the CPU takes over, as {} failed: {}", accelerator.name, reason_for(error)));
}

Stream::Stream(Service& service) : service_(service) {
  const Accelerator& accelerator = service.accelerator;
  try {
    queue_ = cl::CommandQueue(accelerator.context, accelerator.device);
    route_ = (accelerator.is_cpu ? in_place_route : staged_route)(accelerator, queue_);
  } catch (const std::exception& error) {
    service.fail(error);
  }
}

ggml_status Stream::compute(ggml_cgraph& graph) {
  jobs_.clear();
  for (ggml_tensor* node : std::span(ggml_graph_nodes(&graph), ggml_graph_n_nodes(&graph))) {
    // The others are views.
    if (node->op != GGML_OP_MUL_MAT || (node->flags & GGML_TENSOR_FLAG_COMPUTE) == 0) continue;
    Job job{Product(*node)};
    const bool is_constant = service_.weights.can_hold(job.product);
    if (is_constant && !service_.has_failed)
      job.plan = service_.weights.plan_for(job.product, queue_);
    if (!can_join(job) && !finish_jobs()) return GGML_STATUS_FAILED;
    if (job.plan || !is_constant) {
      jobs_.push_back(std::move(job));
    } else if (!run_on_cpu(*node)) {
      return GGML_STATUS_FAILED;
    }
  }
  return finish_jobs() ? GGML_STATUS_SUCCESS : GGML_STATUS_FAILED;
}

bool Stream::can_join(const Job& job) const {
  if (jobs_.empty()) return true;
  const auto& [first, plan] = jobs_.front();
  return plan && job.plan && first.a == job.product.a &&
         first.type_on(service_.accelerator) == job.product.type_on(service_.accelerator);
}

bool Stream::finish_jobs() {
  const bool is_done =
      jobs_.empty() || try_on_device() ||
      std::ranges::all_of(jobs_, [&](const Job& job) { return run_on_cpu(*job.product.c); });
  jobs_.clear();
  return is_done;
}

bool Stream::try_on_device() try {
  if (service_.has_failed) return false;
  const auto start = Clock::now();
  Conversions conversions;
  if (!route_->run(jobs_, threads_, conversions)) return false;
  if (service_.accelerator.reports) report_.add(jobs_, start, conversions);
  return true;
} catch (const std::exception& error) {
  service_.fail(error);
  clFinish(queue_());  // Kernels may still be writing to ggml's memory.
  return false;
}

bool Stream::run_on_cpu(const ggml_tensor& node) {
  if (!cpu_) cpu_.reset(ggml_backend_init_by_type(GGML_BACKEND_DEVICE_TYPE_CPU, nullptr));
  if (!cpu_) return false;
  auto* registration = ggml_backend_dev_backend_reg(ggml_backend_get_device(cpu_.get()));
  if (void* set = ggml_backend_reg_get_proc_address(registration, "ggml_backend_set_n_threads"))
    reinterpret_cast<ggml_backend_set_n_threads_t>(set)(cpu_.get(), threads_);
  const ggml_context_ptr memory(
      ggml_init({.mem_size = ggml_graph_overhead_custom(1, false), .no_alloc = true}));
  ggml_cgraph* alone = ggml_new_graph_custom(memory.get(), 1, false);
  ggml_tensor copy = node;
  ggml_graph_add_node(alone, &copy);
  return ggml_backend_graph_compute(cpu_.get(), alone) == GGML_STATUS_SUCCESS;
}

}  // namespace clsweep::ggml
