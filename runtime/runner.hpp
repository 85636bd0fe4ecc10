#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "kernels/call.hpp"
#include "runtime/chooser.hpp"
#include "runtime/executable.hpp"

namespace clsweep {

// One device in one of the application's contexts.
struct DeviceInContext {
  DeviceInContext(cl_context borrowed, cl_device_id device_handle, const fs::path& cache);

  opencl::Context context;
  cl_device_id handle;
  Device device;
  opencl::Programs programs;
};

// The first of the choices that accepts the call and builds. Throws Declined if none does.
std::pair<Choice, Executable> first_that_serves(const std::vector<Choice>& choices,
                                                const Problem& problem, const Call& call,
                                                DeviceInContext& place, const Settings& settings);

// Runs calls on one of the application's queues, with scratch memory of its own.
class Runner {
 public:
  Runner(cl_command_queue borrowed, std::shared_ptr<DeviceInContext> place);

  [[nodiscard]] const std::shared_ptr<DeviceInContext>& place() const { return place_; }

  // `fixed` is the choice of a plan handle, or null to ask the chooser.
  void run(Chooser& chooser, const Problem& problem, Call call, Bindings bindings,
           Ordering ordering, std::shared_ptr<const Choice> fixed);

 private:
  using Key = std::tuple<Problem, Call, std::shared_ptr<const Choice>>;

  Executable& executable_for(const Key& key, Chooser& chooser);
  void run_with_own_scratch(Executable& executable, Bindings bindings, const Ordering& ordering);

  opencl::Queue queue_;
  bool out_of_order_;
  std::shared_ptr<DeviceInContext> place_;
  std::mutex mutex_;
  std::map<Key, Executable> executables_;
  opencl::Buffer scratch_;
  std::int64_t scratch_bytes_ = 0;
  opencl::Event scratch_free_;  // only on an out-of-order queue
};

// What lies behind a handle.
class Library {
 public:
  explicit Library(Settings settings) : chooser_(std::move(settings)) {}

  Chooser& chooser() { return chooser_; }
  std::shared_ptr<Runner> runner_for(cl_command_queue queue);
  void release(cl_context context);

 private:
  Chooser chooser_;
  std::mutex mutex_;
  std::map<cl_command_queue, std::shared_ptr<Runner>> runners_;
};

}  // namespace clsweep
