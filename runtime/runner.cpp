#include "runtime/runner.hpp"

#include <fmt/core.h>

#include <utility>

#include "kernels/notation.hpp"
#include "os/error.hpp"

namespace clsweep {
namespace {

constexpr std::size_t max_executables = 4096;

template <typename Value>
Value buffer_info(cl_mem buffer, cl_mem_info name) {
  return opencl::info<Value>("clGetMemObjectInfo", clGetMemObjectInfo, buffer, name);
}

bool holds(cl_mem buffer, std::int64_t bytes) {
  return buffer != nullptr &&
         std::cmp_greater_equal(buffer_info<std::size_t>(buffer, CL_MEM_SIZE), bytes);
}

[[noreturn]] void refuse_size(cl_mem buffer, std::string_view name, std::int64_t needed) {
  if (buffer == nullptr) throw InputError(fmt::format("{} is null", name));
  throw InputError(fmt::format("{} has {} bytes, but the call needs {}", name,
                               buffer_info<std::size_t>(buffer, CL_MEM_SIZE), needed));
}

bool is_aligned(cl_mem buffer) {
  constexpr std::uintptr_t widest_access = 128;
  const auto* host = buffer_info<void*>(buffer, CL_MEM_HOST_PTR);
  return reinterpret_cast<std::uintptr_t>(host) % widest_access == 0;
}

// With alpha = 0, A and B may hold anything, and only the plain kernel leaves them unread.
std::shared_ptr<const Pinned> without_product() {
  // Never destroyed: an application's own static objects may still call at exit.
  static const auto* const pinned = new std::shared_ptr(std::make_shared<const Pinned>(
      Pinned{{Choice{.family = "plain", .config = {{"GROUP_SIZE", 16}}}}}));
  return *pinned;
}

bool is_out_of_order(cl_command_queue queue) {
  const auto properties =
      opencl::info<cl_command_queue_properties>("clGetCommandQueueInfo", clGetCommandQueueInfo,
                                                queue, cl_command_queue_info{CL_QUEUE_PROPERTIES});
  return (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0;
}

}  // namespace

Runner::Runner(cl_command_queue borrowed, std::shared_ptr<DeviceInContext> in_context,
               Chooser& chooser)
    : queue_((clRetainCommandQueue(borrowed), borrowed)),
      out_of_order_(is_out_of_order(borrowed)),
      in_context_(std::move(in_context)),
      chooser_(chooser),
      staging_(in_context_->context.get()),
      scratch_(in_context_->context.get()),
      pacer_(in_context_->device) {}

void Runner::run(Invocation& invocation, std::shared_ptr<const Pinned> pinned) {
  const Problem& problem = invocation.problem;
  Call& call = invocation.call;
  Bindings& bindings = invocation.bindings;
  for (const Role role : tensor_roles) {
    const Tensor shape = tensor(problem, role);
    if (shape.count == 0) continue;
    const std::int64_t bytes = end_of(shape, call[role]) * size_of(shape.type);
    if (!holds(bindings[role], bytes)) refuse_size(bindings[role], name_of(problem, role), bytes);
    call.buffers_aligned = call.buffers_aligned && is_aligned(bindings[role]);
    bindings.offsets.at(static_cast<std::size_t>(role)) = call[role].offset;
    call[role].offset %= alignment_period;
  }
  if (bindings.alpha == 0 && std::holds_alternative<Gemm>(problem)) pinned = without_product();
  invocation.ordering.queue_is_out_of_order = out_of_order_;

  const Key key{problem, call, std::move(pinned)};
  std::unique_lock lock(mutex_);
  auto found = served_.find(key);
  if (found == served_.end()) {
    lock.unlock();
    Served fresh = serve(key);
    lock.lock();
    if (served_.size() >= max_executables) served_.clear();
    found = served_.try_emplace(key, std::move(fresh)).first;
  }
  enqueue(found->second.executable, invocation);
  const Match match = found->second.newest.match;
  lock.unlock();

  const Pinned* plan = std::get<2>(key).get();
  if (plan == nullptr || plan->chosen_for) {
    chooser_.count_call(in_context_->device, plan == nullptr ? problem : *plan->chosen_for, match);
  }
}

Runner::Served Runner::serve(const Key& key) {
  const auto& [problem, call, pinned] = key;
  require_fit(problem, in_context_->device);
  // Taken first, so that an answer that comes during the build is not overlooked. A plan's choice
  // may be older than any edition.
  const std::int64_t edition = pinned ? -1 : chooser_.edition();
  auto [choice, executable] = in_context_->first_that_serves(
      pinned ? pinned->choices : chooser_.choices(in_context_->device, problem), problem, call);
  in_context_->log(problem, choice);
  return {std::move(executable), std::move(choice), edition};
}

void Runner::enqueue(Executable& executable, Invocation& invocation) {
  const std::int64_t bytes = executable.scratch_bytes();
  cl_mem& scratch = invocation.bindings[Role::scratch];
  if (bytes == 0 || (holds(scratch, bytes) && is_aligned(scratch))) {
    pacer_.enqueue(executable, queue_.get(), invocation.bindings, invocation.ordering);
  } else if (scratch == nullptr || invocation.scratch_is_optional) {
    scratch_.use(bytes, invocation.ordering, [&](cl_mem own, const Ordering& ordering) {
      scratch = own;
      pacer_.enqueue(executable, queue_.get(), invocation.bindings, ordering);
    });
  } else if (!holds(scratch, bytes)) {
    refuse_size(scratch, role_names[Role::scratch], bytes);
  } else {
    throw InputError("the scratch buffer's host memory must be aligned to 128 bytes");
  }
}

void Runner::upgrade() {
  const std::int64_t edition = chooser_.edition();
  std::vector<std::pair<Key, Choice>> stale;
  std::unique_lock lock(mutex_);
  for (auto& [key, served] : served_) {
    if (std::exchange(served.edition, edition) != edition) stale.emplace_back(key, served.newest);
  }
  lock.unlock();

  for (const auto& [key, old] : stale) {
    if (chooser_.link()->closing()) return;
    try {
      upgrade(key, old);
    } catch (const std::runtime_error& error) {
      chooser_.settings().log(
          fmt::format("{} keeps its config: {}", to_string(std::get<Problem>(key)), error.what()));
    }
  }
}

void Runner::upgrade(const Key& key, const Choice& old) {
  const auto& [problem, call, pinned] = key;
  if (pinned && !pinned->chosen_for) return;
  const auto choices =
      chooser_.choices(in_context_->device, pinned ? *pinned->chosen_for : problem);
  if (same_choice(choices.front(), old)) return;
  auto [choice, executable] = in_context_->first_that_serves(choices, problem, call);
  if (same_choice(choice, old)) return;
  if (!same_kernels(choice, old)) in_context_->warm_up(choice, problem, call);

  const std::lock_guard lock(mutex_);
  const auto found = served_.find(key);
  if (found == served_.end()) return;
  found->second.newest = choice;
  if (pinned) return;
  found->second.executable = std::move(executable);
  in_context_->log(problem, choice);
}

}  // namespace clsweep
