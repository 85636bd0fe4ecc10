#include "runtime/runner.hpp"

#include <fmt/core.h>

#include <utility>

#include "kernels/notation.hpp"
#include "os/error.hpp"
#include "runtime/saved_output.hpp"

namespace clsweep {
namespace {

constexpr std::size_t max_executables = 4096;

bool holds(cl_mem buffer, std::int64_t bytes) {
  return buffer != nullptr &&
         std::cmp_greater_equal(opencl::buffer_info<std::size_t>(buffer, CL_MEM_SIZE), bytes);
}

std::string too_small(cl_mem buffer, std::string_view name, std::int64_t needed) {
  if (buffer == nullptr) return fmt::format("{} is null", name);
  return fmt::format("{} has {} bytes, but the call needs {}", name,
                     opencl::buffer_info<std::size_t>(buffer, CL_MEM_SIZE), needed);
}

// Why the caller's scratch buffer will not do, or nothing.
std::string objection_to_scratch(const Invocation& invocation, std::int64_t bytes,
                                 std::span<const Footprint> footprints) {
  cl_mem scratch = invocation.bindings[Role::scratch];
  if (!holds(scratch, bytes)) return too_small(scratch, role_names[Role::scratch], bytes);
  const auto start = BufferStart::of(scratch);
  if (!start.is_aligned()) return "the scratch buffer's host memory must be aligned to 128 bytes";
  for (const Role role : tensor_roles) {
    if (!Footprint(start, bytes).overlaps(footprints[static_cast<std::size_t>(role)])) continue;
    return fmt::format("the first {} bytes of the scratch buffer overlap {}", bytes,
                       name_of(invocation.problem, role));
  }
  return "";
}

// Memory may be free again at the next call.
bool is_lack_of_memory(const opencl::Error& error) {
  return error.status() == CL_MEM_OBJECT_ALLOCATION_FAILURE ||
         error.status() == CL_OUT_OF_HOST_MEMORY;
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
      saved_output_(in_context_->context.get()),
      pacer_(in_context_->device) {}

void Runner::run(Invocation& invocation, std::shared_ptr<const Pinned> pinned) {
  const Problem& problem = invocation.problem;
  Call& call = invocation.call;
  Bindings& bindings = invocation.bindings;
  const bool reads_factors = by_operation(
      problem, [&](const Gemm&) { return bindings.alpha != 0; }, [](const Conv&) { return true; });
  Footprints footprints;
  for (const Role role : tensor_roles) {
    const Tensor shape = tensor(problem, role);
    if (shape.count == 0) continue;
    const std::int64_t bytes = bytes_spanned(shape, call[role]);
    if (!holds(bindings[role], bytes))
      throw InputError(too_small(bindings[role], name_of(problem, role), bytes));
    const auto start = BufferStart::of(bindings[role]);
    const auto index = static_cast<std::size_t>(role);
    if (reads_factors || role > Role::b) footprints.at(index) = {start, shape, call[role]};
    call.buffers_aligned = call.buffers_aligned && start.is_aligned();
    bindings.offsets.at(index) = call[role].offset;
    call[role].offset %= alignment_period;
  }
  const Footprint& output = footprints.at(static_cast<std::size_t>(Role::c));
  for (const Role role : tensor_roles) {
    if (role != Role::c && output.overlaps(footprints.at(static_cast<std::size_t>(role))))
      refuse_overlap(problem, role);
  }
  if (!reads_factors) pinned = without_product();
  invocation.ordering.queue_is_out_of_order = out_of_order_;

  const Key key{problem, call, std::move(pinned)};
  const Match match = run_first_taken(key, invocation, footprints);
  const Pinned* plan = std::get<2>(key).get();
  if (plan == nullptr || plan->chosen_for) {
    chooser_.count_call(in_context_->device, plan == nullptr ? problem : *plan->chosen_for, match);
  }
}

Match Runner::run_first_taken(const Key& key, Invocation& invocation,
                              const Footprints& footprints) {
  std::vector<Refused> refused;
  bool lacks_memory = false;
  for (std::unique_lock lock(mutex_);;) {
    auto found = served_.find(key);
    if (found == served_.end()) {
      lock.unlock();
      Served fresh = serve(key, refused);
      lock.lock();
      if (served_.size() >= max_executables) served_.clear();
      found = served_.try_emplace(key, std::move(fresh)).first;
    }
    Served& served = found->second;
    const auto error = try_to_run(served, invocation, footprints);
    if (!error) {
      const Match match = served.newest.match;
      if (lacks_memory) served_.erase(found);
      return match;
    }
    in_context_->settings.log(
        fmt::format("{} cannot serve: {}", served.running.family, error->what()));
    lacks_memory = lacks_memory || is_lack_of_memory(*error);
    // Another thread may have put a config back that this one has already seen refused.
    if (refused.empty()) refused = std::move(served.refused);
    refused.push_back({served.running, error->what()});
    served_.erase(found);
  }
}

std::optional<opencl::Error> Runner::try_to_run(Served& served, Invocation invocation,
                                                const Footprints& footprints) try {
  // The caller sized any scratch buffer for the config that was refused.
  if (!served.refused.empty()) invocation.scratch_is_optional = true;
  if (invocation.bindings.beta == 0 || !served.executable.writes_in_steps()) {
    enqueue(served.executable, invocation, footprints);
    return std::nullopt;
  }
  const Ordering whole = invocation.ordering;
  saved_output_.use(SavedOutput::bytes_for(invocation), whole,
                    [&](cl_mem room, const Ordering& ordering) {
                      invocation.ordering = ordering;
                      const SavedOutput output(queue_.get(), invocation, room);
                      invocation.ordering.wait_for = output.saved();
                      try {
                        enqueue(served.executable, invocation, footprints);
                      } catch (...) {
                        output.restore();
                        throw;
                      }
                    });
  return std::nullopt;
} catch (const opencl::Error& error) {
  if (!opencl::is_refusal(error)) throw;
  return error;
}

Runner::Served Runner::serve(const Key& key, std::vector<Refused> refused) {
  const auto& [problem, call, pinned] = key;
  require_fit(problem, in_context_->device);
  // Taken first, so that an answer that comes during the build is not overlooked. A plan's choice
  // may be older than any edition.
  const std::int64_t edition = pinned ? -1 : chooser_.edition();
  auto [choice, executable] = in_context_->first_that_serves(
      pinned ? pinned->choices : chooser_.choices(in_context_->device, problem), problem, call,
      refused);
  in_context_->log(problem, choice);
  return {std::move(executable), choice, choice, edition, std::move(refused)};
}

void Runner::enqueue(Executable& executable, Invocation& invocation, const Footprints& footprints) {
  const std::int64_t bytes = executable.scratch_bytes();
  cl_mem& scratch = invocation.bindings[Role::scratch];
  if (bytes > 0 && scratch != nullptr) {
    const std::string objection = objection_to_scratch(invocation, bytes, footprints);
    if (!objection.empty() && !invocation.scratch_is_optional) throw InputError(objection);
    if (!objection.empty()) scratch = nullptr;
  }
  if (bytes == 0 || scratch != nullptr) {
    return pacer_.enqueue(executable, queue_.get(), invocation.bindings, invocation.ordering);
  }
  scratch_.use(bytes, invocation.ordering, [&](cl_mem own, const Ordering& ordering) {
    scratch = own;
    pacer_.enqueue(executable, queue_.get(), invocation.bindings, ordering);
  });
}

std::int64_t Runner::keep_scratch_within(std::int64_t allowance) {
  if (const std::unique_lock lock(mutex_, std::try_to_lock); lock)
    allowance = saved_output_.keep_within(scratch_.keep_within(allowance));
  if (const std::unique_lock lock(staging_mutex_, std::try_to_lock); lock)
    allowance = staging_.keep_within(allowance);
  return allowance;
}

void Runner::upgrade() {
  const std::int64_t edition = chooser_.edition();
  std::vector<std::tuple<Key, Choice, std::vector<Refused>>> stale;
  std::unique_lock lock(mutex_);
  for (auto& [key, served] : served_) {
    if (std::exchange(served.edition, edition) != edition)
      stale.emplace_back(key, served.newest, served.refused);
  }
  lock.unlock();

  for (const auto& [key, old, refused] : stale) {
    if (chooser_.link()->closing()) return;
    try {
      upgrade(key, old, refused);
    } catch (const std::runtime_error& error) {
      chooser_.settings().log(
          fmt::format("{} keeps its config: {}", to_string(std::get<Problem>(key)), error.what()));
    }
  }
}

void Runner::upgrade(const Key& key, const Choice& old, std::span<const Refused> refused) {
  const auto& [problem, call, pinned] = key;
  if (pinned && !pinned->chosen_for) return;
  const auto choices =
      chooser_.choices(in_context_->device, pinned ? *pinned->chosen_for : problem);
  if (same_choice(choices.front(), old)) return;
  auto [choice, executable] = in_context_->first_that_serves(choices, problem, call, refused);
  if (same_choice(choice, old)) return;
  if (!same_kernels(choice, old)) in_context_->warm_up(choice, problem, call);

  const std::lock_guard lock(mutex_);
  const auto found = served_.find(key);
  if (found == served_.end()) return;
  found->second.newest = choice;
  if (pinned) return;
  found->second.executable = std::move(executable);
  found->second.running = choice;
  in_context_->log(problem, choice);
}

}  // namespace clsweep
