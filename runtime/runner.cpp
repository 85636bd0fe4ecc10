#include "runtime/runner.hpp"

#include <fmt/core.h>

#include <utility>

#include "device/opencl/discovery.hpp"
#include "kernels/family.hpp"
#include "kernels/notation.hpp"
#include "os/error.hpp"

namespace clsweep {
namespace {

constexpr std::size_t max_executables = 4096;
// Each holds on to a queue that the application may have finished with.
constexpr std::size_t max_runners = 64;

template <typename Value>
Value buffer_info(cl_mem buffer, cl_mem_info name) {
  return opencl::info<Value>("clGetMemObjectInfo", clGetMemObjectInfo, buffer, name);
}

template <typename Value>
Value queue_info(cl_command_queue queue, cl_command_queue_info name) {
  return opencl::info<Value>("clGetCommandQueueInfo", clGetCommandQueueInfo, queue, name);
}

void require_size(cl_mem buffer, std::string_view name, std::int64_t needed) {
  if (buffer == nullptr) throw InputError(fmt::format("{} is null", name));
  const auto size = buffer_info<std::size_t>(buffer, CL_MEM_SIZE);
  if (std::cmp_less(size, needed)) {
    throw InputError(fmt::format("{} has {} bytes, but the call needs {}", name, size, needed));
  }
}

bool is_aligned(cl_mem buffer) {
  constexpr std::uintptr_t widest_access = 128;
  const auto* host = buffer_info<void*>(buffer, CL_MEM_HOST_PTR);
  return reinterpret_cast<std::uintptr_t>(host) % widest_access == 0;
}

// With alpha = 0, A and B may hold anything, and only the plain kernel leaves them unread.
std::shared_ptr<const Choice> choice_without_product() {
  static const auto choice =
      std::make_shared<const Choice>(Choice{.family = "plain", .config = {{"GROUP_SIZE", 16}}});
  return choice;
}

}  // namespace

DeviceInContext::DeviceInContext(cl_context borrowed, cl_device_id device_handle,
                                 const fs::path& cache)
    : context((clRetainContext(borrowed), borrowed)),
      handle(device_handle),
      device(opencl::describe(handle)),
      programs(borrowed, handle, device, cache) {}

std::pair<Choice, Executable> first_that_serves(const std::vector<Choice>& choices,
                                                const Problem& problem, const Call& call,
                                                DeviceInContext& place, const Settings& settings) {
  std::string reasons;
  for (const Choice& choice : choices) {
    try {
      const Family& family = *find_family(built_in_families(), choice.family);
      Executable executable(family.plan(problem, call, place.device, choice.config),
                            place.programs);
      settings.log(fmt::format("{}: family={} match={} {}", to_string(problem), choice.family,
                               match_names[choice.match], to_string(choice.config)));
      return {choice, std::move(executable)};
    } catch (const std::runtime_error& error) {
      settings.log(fmt::format("{} cannot serve: {}", choice.family, error.what()));
      reasons += fmt::format("\n{}: {}", choice.family, error.what());
    }
  }
  throw Declined(fmt::format("no kernel can run {}:{}", to_string(problem), reasons));
}

Runner::Runner(cl_command_queue borrowed, std::shared_ptr<DeviceInContext> place)
    : queue_((clRetainCommandQueue(borrowed), borrowed)),
      out_of_order_((queue_info<cl_command_queue_properties>(borrowed, CL_QUEUE_PROPERTIES) &
                     CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0),
      place_(std::move(place)) {}

void Runner::run(Chooser& chooser, const Problem& problem, Call call, Bindings bindings,
                 Ordering ordering, std::shared_ptr<const Choice> fixed) {
  for (const Role role : tensor_roles) {
    const Tensor shape = tensor(problem, role);
    if (shape.count == 0) continue;
    require_size(bindings[role], name_of(problem, role),
                 end_of(shape, call[role]) * size_of(shape.type));
    call.buffers_aligned = call.buffers_aligned && is_aligned(bindings[role]);
    bindings.offsets.at(static_cast<std::size_t>(role)) = call[role].offset;
    call[role].offset %= alignment_period;
  }
  if (bindings.alpha == 0 && std::holds_alternative<Gemm>(problem))
    fixed = choice_without_product();
  ordering.queue_is_out_of_order = out_of_order_;

  const std::lock_guard lock(mutex_);
  Executable& executable = executable_for({problem, call, std::move(fixed)}, chooser);
  if (executable.scratch_bytes() > 0) {
    if (bindings[Role::scratch] == nullptr) {
      run_with_own_scratch(executable, bindings, ordering);
      return;
    }
    require_size(bindings[Role::scratch], role_names[Role::scratch], executable.scratch_bytes());
    if (!is_aligned(bindings[Role::scratch])) {
      throw InputError("the scratch buffer's host memory must be aligned to 128 bytes");
    }
  }
  executable.enqueue(queue_.get(), bindings, ordering);
}

Executable& Runner::executable_for(const Key& key, Chooser& chooser) {
  if (const auto found = executables_.find(key); found != executables_.end()) return found->second;
  const auto& [problem, call, fixed] = key;
  require_fit(problem, place_->device);
  const auto choices = fixed ? std::vector{*fixed} : chooser.choices(place_->device, problem);
  auto served = first_that_serves(choices, problem, call, *place_, chooser.settings());
  if (executables_.size() >= max_executables) executables_.clear();
  return executables_.emplace(key, std::move(served.second)).first->second;
}

void Runner::run_with_own_scratch(Executable& executable, Bindings bindings,
                                  const Ordering& ordering) {
  if (scratch_bytes_ < executable.scratch_bytes()) {
    // OpenCL keeps the old buffer until the commands that use it have finished.
    scratch_ = opencl::create_buffer(place_->context.get(),
                                     static_cast<std::size_t>(executable.scratch_bytes()));
    scratch_bytes_ = executable.scratch_bytes();
  }
  bindings[Role::scratch] = scratch_.get();
  if (!out_of_order_) {
    executable.enqueue(queue_.get(), bindings, ordering);
    return;
  }
  std::vector<cl_event> waits(ordering.wait_for.begin(), ordering.wait_for.end());
  if (scratch_free_) waits.push_back(scratch_free_.get());
  cl_event done = nullptr;
  executable.enqueue(queue_.get(), bindings, {waits, &done, true});
  scratch_free_.reset(done);
  if (ordering.done != nullptr) {
    clRetainEvent(done);
    *ordering.done = done;
  }
}

std::shared_ptr<Runner> Library::runner_for(cl_command_queue queue) {
  if (queue == nullptr) throw InputError("the queue is null");
  const std::lock_guard lock(mutex_);
  if (const auto found = runners_.find(queue); found != runners_.end()) return found->second;

  auto* const context = queue_info<cl_context>(queue, CL_QUEUE_CONTEXT);
  auto* const device = queue_info<cl_device_id>(queue, CL_QUEUE_DEVICE);
  const auto sibling = std::ranges::find_if(runners_, [&](const auto& entry) {
    const DeviceInContext& place = *entry.second->place();
    return place.context.get() == context && place.handle == device;
  });
  auto place = sibling != runners_.end()
                   ? sibling->second->place()
                   : std::make_shared<DeviceInContext>(context, device, chooser_.settings().cache);
  if (runners_.size() >= max_runners) runners_.erase(runners_.begin());
  return runners_[queue] = std::make_shared<Runner>(queue, std::move(place));
}

void Library::release(cl_context context) {
  const std::lock_guard lock(mutex_);
  std::erase_if(runners_,
                [&](const auto& entry) { return entry.second->place()->context.get() == context; });
}

}  // namespace clsweep
