#include "runtime/clblast/steps.hpp"

#include <utility>

namespace clsweep::drop_in {

Steps::~Steps() {
  const opencl::Event latest(next_);
  if (std::uncaught_exceptions() > exceptions_before_)
    opencl::hold_back_until(queue_, latest ? latest.get() : previous_.get());
}

Ordering Steps::next(bool is_last) {
  if (next_ != nullptr) {
    previous_handle_ = std::exchange(next_, nullptr);
    previous_.reset(previous_handle_);
    waits_ = std::span(&previous_handle_, 1);
  }
  cl_event* const link = whole_.queue_is_out_of_order ? &next_ : nullptr;
  return {std::exchange(waits_, {}), is_last ? whole_.done : link, whole_.queue_is_out_of_order};
}

void rearrange(Runner& runner, const char* kernel, Type type, std::int64_t elements,
               KernelArguments arguments, const Bindings& bindings, const Ordering& ordering) {
  DeviceInContext& in_context = *runner.in_context();
  const std::int64_t group_size = helper_group_size(in_context.device);
  arguments.emplace_back(elements);
  const Launch launch{
      .program = {definition("BYTES", size_of(type)).append(drop_in_file("clblast/rearrange.cl"))},
      .kernel = kernel,
      .groups = ceil_div(elements, group_size),
      .group_size = group_size,
      .arguments = std::move(arguments)};
  try {
    Executable({{launch}}, in_context.programs).enqueue(runner.queue(), bindings, ordering);
  } catch (const opencl::BuildError& error) {
    throw Declined(error.what());
  } catch (const opencl::Error& error) {
    if (!opencl::is_refusal(error)) throw;
    throw Declined(error.what());
  }
}

}  // namespace clsweep::drop_in
