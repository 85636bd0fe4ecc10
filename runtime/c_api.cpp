#include <cstring>

#include "kernels/family.hpp"
#include "os/error.hpp"
#include "runtime/fixed_plan.hpp"
#include "runtime/struct_sizes.hpp"

struct clsweep_handle_s {
  std::shared_ptr<clsweep::Library> library;
};

struct clsweep_plan_s : clsweep::FixedPlan {
  using FixedPlan::FixedPlan;
};

namespace {

using namespace clsweep;

thread_local std::array<char, 4096> last_error;

clsweep_status fail(clsweep_status status, const std::exception& error) noexcept {
  std::snprintf(last_error.data(), last_error.size(), "%s", error.what());
  return status;
}

// Nothing is thrown across the C API.
clsweep_status guarded(const auto& work) noexcept {
  try {
    work();
    return CLSWEEP_OK;
  } catch (const InputError& error) {
    return fail(CLSWEEP_INVALID_ARGUMENT, error);
  } catch (const Declined& error) {
    return fail(CLSWEEP_UNSUPPORTED, error);
  } catch (const opencl::Error& error) {
    return fail(CLSWEEP_OPENCL_ERROR, error);
  } catch (const NoAnswer& error) {
    return fail(CLSWEEP_NO_ANSWER, error);
  } catch (const std::bad_alloc& error) {
    return fail(CLSWEEP_OUT_OF_MEMORY, error);
  } catch (const std::exception& error) {
    return fail(CLSWEEP_INTERNAL_ERROR, error);
  } catch (...) {  // A driver written in C++ may let anything out.
    return fail(CLSWEEP_INTERNAL_ERROR, std::bad_exception());
  }
}

template <typename Object>
Object& required(Object* pointer, const char* name) {
  if (pointer == nullptr) throw InputError(std::string(name) + " is null");
  return *pointer;
}

const std::shared_ptr<Library>& library_of(clsweep_handle handle) {
  if (handle == nullptr) return shared_library();
  handle->library->require_own();
  return handle->library;
}

clsweep_status run_once(clsweep_handle handle, cl_command_queue queue, const auto* desc,
                        const auto* args) {
  return guarded([&] {
    Invocation invocation = read_args(read_desc(desc), args);
    library_of(handle)->runner_for(queue)->run(invocation);
  });
}

clsweep_status make_plan(clsweep_handle handle, cl_command_queue queue, clsweep_plan* plan,
                         const auto*... desc) {
  return guarded([&] {
    clsweep_plan& result = required(plan, "plan");
    const auto& library = library_of(handle);
    result =
        new clsweep_plan_s(library, library->runner_for(queue)->in_context(), read_desc(desc...));
  });
}

clsweep_status make_plan(clsweep_handle handle, cl_context context, cl_device_id device,
                         const auto* desc, clsweep_plan* plan) {
  return guarded([&] {
    clsweep_plan& result = required(plan, "plan");
    const auto& library = library_of(handle);
    result = new clsweep_plan_s(library, library->in_context_for(context, device), read_desc(desc));
  });
}

clsweep_status run_plan(clsweep_plan plan, cl_command_queue queue, const auto* args) {
  return guarded([&] {
    const FixedPlan& fixed = required(plan, "plan");
    Invocation invocation = read_args(fixed.described(), args);
    fixed.run(queue, invocation);
  });
}

template <typename Struct>
clsweep_status init_sized(Struct* given, std::size_t size, const auto& init, auto... values) {
  return guarded([&] {
    required(given, "the struct");
    if (!is_known_size<Struct>(size))
      throw InputError("size is " + std::to_string(size) + ", which no release gave that struct");
    Struct whole;
    init(&whole, values...);
    whole.size = size;
    std::memset(given, 0, size);
    std::memcpy(given, &whole, std::min(size, sizeof whole));
  });
}

}  // namespace

clsweep_status clsweep_options_init_sized(clsweep_options* options, size_t size) {
  return init_sized(options, size, clsweep_options_init);
}

clsweep_status clsweep_gemm_desc_init_sized(clsweep_gemm_desc* desc, size_t size, int64_t m,
                                            int64_t n, int64_t k) {
  return init_sized(desc, size, clsweep_gemm_desc_init, m, n, k);
}

clsweep_status clsweep_gemm_args_init_sized(clsweep_gemm_args* args, size_t size, cl_mem a,
                                            cl_mem b, cl_mem c) {
  return init_sized(args, size, clsweep_gemm_args_init, a, b, c);
}

clsweep_status clsweep_conv_desc_init_sized(clsweep_conv_desc* desc, size_t size, int64_t n,
                                            int64_t c, int64_t h, int64_t w, int64_t k, int64_t r,
                                            int64_t s) {
  return init_sized(desc, size, clsweep_conv_desc_init, n, c, h, w, k, r, s);
}

clsweep_status clsweep_conv_args_init_sized(clsweep_conv_args* args, size_t size, cl_mem input,
                                            cl_mem filter, cl_mem output) {
  return init_sized(args, size, clsweep_conv_args_init, input, filter, output);
}

clsweep_status clsweep_prepare_args_init_sized(clsweep_prepare_args* args, size_t size,
                                               cl_mem operand) {
  return init_sized(args, size, clsweep_prepare_args_init, operand);
}

clsweep_status clsweep_plan_options_init_sized(clsweep_plan_options* options, size_t size) {
  return init_sized(options, size, clsweep_plan_options_init);
}

clsweep_status clsweep_run_args_init_sized(clsweep_run_args* args, size_t size) {
  return init_sized(args, size, clsweep_run_args_init);
}

const char* clsweep_version() { return CLSWEEP_VERSION; }
const char* clsweep_last_error() { return last_error.data(); }

clsweep_status clsweep_create(const clsweep_options* options, clsweep_handle* handle) {
  return guarded([&] {
    clsweep_handle& result = required(handle, "handle");
    result = new clsweep_handle_s{std::make_shared<Library>(read_options(options))};
  });
}

// What a child of fork() has inherited stays as it is: its locks may never be released.
void clsweep_destroy(clsweep_handle handle) {
  if (handle != nullptr && !handle->library->inherited()) delete handle;
}

clsweep_status clsweep_wait_for_server(clsweep_handle handle, int32_t timeout_ms) {
  return guarded([&] {
    if (timeout_ms < 0) throw InputError("timeout_ms is negative");
    if (ServerLink* link = library_of(handle)->chooser().link()) link->catch_up(timeout_ms / 1e3);
  });
}

clsweep_status clsweep_release_context(clsweep_handle handle, cl_context context) {
  return guarded([&] { library_of(handle)->release(context); });
}

clsweep_status clsweep_gemm(clsweep_handle handle, cl_command_queue queue,
                            const clsweep_gemm_desc* desc, const clsweep_gemm_args* args) {
  return run_once(handle, queue, desc, args);
}

clsweep_status clsweep_plan_gemm(clsweep_handle handle, cl_command_queue queue,
                                 const clsweep_gemm_desc* desc, clsweep_plan* plan) {
  return make_plan(handle, queue, plan, desc);
}

clsweep_status clsweep_plan_run_gemm(clsweep_plan plan, cl_command_queue queue,
                                     const clsweep_gemm_args* args) {
  return run_plan(plan, queue, args);
}

clsweep_status clsweep_conv(clsweep_handle handle, cl_command_queue queue,
                            const clsweep_conv_desc* desc, const clsweep_conv_args* args) {
  return run_once(handle, queue, desc, args);
}

clsweep_status clsweep_plan_conv(clsweep_handle handle, cl_command_queue queue,
                                 const clsweep_conv_desc* desc, clsweep_plan* plan) {
  return make_plan(handle, queue, plan, desc);
}

clsweep_status clsweep_plan_run_conv(clsweep_plan plan, cl_command_queue queue,
                                     const clsweep_conv_args* args) {
  return run_plan(plan, queue, args);
}

clsweep_status clsweep_plan_gemm_in_context(clsweep_handle handle, cl_context context,
                                            cl_device_id device, const clsweep_gemm_desc* desc,
                                            clsweep_plan* plan) {
  return make_plan(handle, context, device, desc, plan);
}

clsweep_status clsweep_plan_conv_in_context(clsweep_handle handle, cl_context context,
                                            cl_device_id device, const clsweep_conv_desc* desc,
                                            clsweep_plan* plan) {
  return make_plan(handle, context, device, desc, plan);
}

clsweep_status clsweep_plan_problem(clsweep_handle handle, cl_command_queue queue,
                                    const char* problem, const clsweep_plan_options* options,
                                    clsweep_plan* plan) {
  return make_plan(handle, queue, plan, problem, options);
}

clsweep_status clsweep_plan_run(clsweep_plan plan, cl_command_queue queue, size_t tensor_count,
                                const clsweep_tensor* tensors, const clsweep_run_args* args,
                                size_t wait_count, const cl_event* wait_list, cl_event* event) {
  return guarded([&] {
    const FixedPlan& fixed = required(plan, "plan");
    if (wait_count > 0) required(wait_list, "wait_list");
    Invocation invocation =
        read_args(fixed.described(), {&required(tensors, "tensors"), tensor_count}, args,
                  {{wait_list, wait_count}, event});
    fixed.run(queue, invocation);
  });
}

clsweep_status clsweep_run_problem(clsweep_handle handle, cl_command_queue queue,
                                   const char* problem, const clsweep_plan_options* options,
                                   size_t tensor_count, const clsweep_tensor* tensors,
                                   const clsweep_run_args* args, size_t wait_count,
                                   const cl_event* wait_list, cl_event* event) {
  return guarded([&] {
    if (wait_count > 0) required(wait_list, "wait_list");
    const auto& library = library_of(handle);
    const Range range = library->range_in(&required(problem, "the problem"));
    Invocation invocation =
        read_args(read_desc(range, options), {&required(tensors, "tensors"), tensor_count}, args,
                  {{wait_list, wait_count}, event});
    library->runner_for(queue)->run(invocation);
  });
}

clsweep_status clsweep_plan_prepare(clsweep_plan plan, cl_command_queue queue,
                                    const clsweep_prepare_args* args) {
  return guarded([&] {
    FixedPlan& fixed = required(plan, "plan");
    fixed.prepare(queue, read_args(fixed.described(), args));
  });
}

clsweep_status clsweep_plan_get_info(clsweep_plan plan, clsweep_plan_info* info) {
  return guarded([&] {
    const std::size_t size = std::min(required(info, "info").size, sizeof(*info));
    if (size < offsetof(clsweep_plan_info, prepared_bytes))
      throw InputError("info.size is not set");
    clsweep_plan_info whole = required(plan, "plan").info();
    whole.size = size;
    std::memcpy(info, &whole, size);
  });
}

clsweep_status clsweep_plan_refresh(clsweep_plan plan) {
  return guarded([&] { required(plan, "plan").refresh(); });
}

void clsweep_plan_destroy(clsweep_plan plan) {
  if (plan != nullptr && !plan->library().inherited()) delete plan;
}
