// libclsweep for C++11 and later: clsweep.h with ownership and exceptions.
#ifndef CLSWEEP_HPP
#define CLSWEEP_HPP

#include <memory>
#include <stdexcept>

#include "clsweep.h"

// NOLINTBEGIN(modernize-*): this is C++11
namespace clsweep {
inline namespace v1 {

class Error : public std::runtime_error {
 public:
  explicit Error(clsweep_status status)
      : std::runtime_error(clsweep_last_error()), status_(status) {}

  clsweep_status status() const { return status_; }

  static void throw_if(clsweep_status status) {
    if (status != CLSWEEP_OK) throw Error(status);
  }

 private:
  clsweep_status status_;
};

struct Options : clsweep_options {
  Options() : clsweep_options() { clsweep_options_init(this); }
};

struct GemmDesc : clsweep_gemm_desc {
  GemmDesc(int64_t rows, int64_t columns, int64_t depth) : clsweep_gemm_desc() {
    clsweep_gemm_desc_init(this, rows, columns, depth);
  }
};

struct GemmArgs : clsweep_gemm_args {
  GemmArgs(cl_mem left, cl_mem right, cl_mem product) : clsweep_gemm_args() {
    clsweep_gemm_args_init(this, left, right, product);
  }
};

struct ConvDesc : clsweep_conv_desc {
  ConvDesc(int64_t images, int64_t inputs, int64_t height, int64_t width, int64_t outputs,
           int64_t filter_height, int64_t filter_width)
      : clsweep_conv_desc() {
    clsweep_conv_desc_init(this, images, inputs, height, width, outputs, filter_height,
                           filter_width);
  }
};

struct ConvArgs : clsweep_conv_args {
  ConvArgs(cl_mem images, cl_mem weights, cl_mem results) : clsweep_conv_args() {
    clsweep_conv_args_init(this, images, weights, results);
  }
};

struct PrepareArgs : clsweep_prepare_args {
  explicit PrepareArgs(cl_mem constant) : clsweep_prepare_args() {
    clsweep_prepare_args_init(this, constant);
  }
};

class PlanHandle {
 public:
  explicit PlanHandle(clsweep_plan owned) : plan_(owned, clsweep_plan_destroy) {}

  void run(cl_command_queue queue, const clsweep_conv_args& args) const {
    Error::throw_if(clsweep_plan_run_conv(plan_.get(), queue, &args));
  }

  void run(cl_command_queue queue, const clsweep_gemm_args& args) const {
    Error::throw_if(clsweep_plan_run_gemm(plan_.get(), queue, &args));
  }

  void prepare(cl_command_queue queue, const clsweep_prepare_args& args) {
    Error::throw_if(clsweep_plan_prepare(plan_.get(), queue, &args));
  }

  clsweep_plan_info info() const {
    clsweep_plan_info result = clsweep_plan_info();
    result.size = sizeof result;
    Error::throw_if(clsweep_plan_get_info(plan_.get(), &result));
    return result;
  }

  void refresh() { Error::throw_if(clsweep_plan_refresh(plan_.get())); }

 private:
  std::unique_ptr<clsweep_plan_s, void (*)(clsweep_plan)> plan_;
};

class Handle {
 public:
  explicit Handle(const clsweep_options& options = Options()) : handle_(nullptr, clsweep_destroy) {
    clsweep_handle handle = nullptr;
    Error::throw_if(clsweep_create(&options, &handle));
    handle_.reset(handle);
  }

  void gemm(cl_command_queue queue, const clsweep_gemm_desc& desc,
            const clsweep_gemm_args& args) const {
    Error::throw_if(clsweep_gemm(get(), queue, &desc, &args));
  }

  void conv(cl_command_queue queue, const clsweep_conv_desc& desc,
            const clsweep_conv_args& args) const {
    Error::throw_if(clsweep_conv(get(), queue, &desc, &args));
  }

  PlanHandle plan(cl_command_queue queue, const clsweep_gemm_desc& desc) const {
    clsweep_plan made = nullptr;
    Error::throw_if(clsweep_plan_gemm(get(), queue, &desc, &made));
    return PlanHandle(made);
  }

  PlanHandle plan(cl_command_queue queue, const clsweep_conv_desc& desc) const {
    clsweep_plan made = nullptr;
    Error::throw_if(clsweep_plan_conv(get(), queue, &desc, &made));
    return PlanHandle(made);
  }

  PlanHandle plan(cl_context context, cl_device_id device, const clsweep_gemm_desc& desc) const {
    clsweep_plan made = nullptr;
    Error::throw_if(clsweep_plan_gemm_in_context(get(), context, device, &desc, &made));
    return PlanHandle(made);
  }

  PlanHandle plan(cl_context context, cl_device_id device, const clsweep_conv_desc& desc) const {
    clsweep_plan made = nullptr;
    Error::throw_if(clsweep_plan_conv_in_context(get(), context, device, &desc, &made));
    return PlanHandle(made);
  }

  void release(cl_context context) const {
    Error::throw_if(clsweep_release_context(get(), context));
  }

  // Whether the server answered in time.
  bool wait_for_server(int32_t timeout_ms) const {
    const clsweep_status status = clsweep_wait_for_server(get(), timeout_ms);
    if (status != CLSWEEP_NO_ANSWER) Error::throw_if(status);
    return status == CLSWEEP_OK;
  }

  clsweep_handle get() const { return handle_.get(); }

 private:
  std::unique_ptr<clsweep_handle_s, void (*)(clsweep_handle)> handle_;
};

}  // namespace v1
}  // namespace clsweep
// NOLINTEND(modernize-*)

#endif
