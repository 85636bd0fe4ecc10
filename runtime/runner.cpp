#include "runtime/runner.hpp"

#include <fmt/core.h>

#include <utility>

#include "kernels/notation.hpp"
#include "os/error.hpp"
#include "runtime/buffer_size.hpp"
#include "runtime/outside_rehearsal.hpp"
#include "runtime/saved_output.hpp"

namespace clsweep {
namespace {

constexpr std::size_t max_executables = 4096;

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

bool is_out_of_order(cl_command_queue queue) {
  const auto properties =
      opencl::info<cl_command_queue_properties>("clGetCommandQueueInfo", clGetCommandQueueInfo,
                                                queue, cl_command_queue_info{CL_QUEUE_PROPERTIES});
  return (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0;
}

}  // namespace

Runner::Runner(cl_command_queue borrowed, std::shared_ptr<DeviceInContext> in_context,
               Chooser& chooser, BackgroundThread& builder)
    : queue_((clRetainCommandQueue(borrowed), borrowed)),
      out_of_order_(is_out_of_order(borrowed)),
      in_context_(std::move(in_context)),
      chooser_(chooser),
      builder_(builder),
      staging_(in_context_->context.get()),
      scratch_(in_context_->context.get()),
      images_(in_context_->context.get()),
      saved_output_(in_context_->context.get()),
      pacer_(in_context_->device) {}

void Runner::run(Invocation& invocation, std::shared_ptr<const Lineup> lineup) {
  const Problem& problem = invocation.problem;
  Call& call = invocation.call;
  Bindings& bindings = invocation.bindings;
  const bool reads_factors = by_operation(
      problem, [&](const Gemm&) { return bindings.alpha != 0; }, [](const Conv&) { return true; });
  Footprints footprints;
  for (const Role role : tensor_roles) {
    const Tensor shape = tensor(problem, role);
    // An image is the plan's own, so it is large enough and overlaps nothing.
    const bool is_image = call.prepared == PreparedAs::image && shape.declared.constant;
    if (shape.count == 0 || is_image) continue;
    const std::int64_t bytes = buffer_bytes(problem, call, role);
    if (bindings[role] == nullptr && shape.declared.constant)
      throw InputError(fmt::format("{} is null, and no plan has prepared it", shape.declared.name));
    if (!holds(bindings[role], bytes))
      throw InputError(too_small(bindings[role], name_of(problem, role), bytes));
    const auto start = BufferStart::of(bindings[role]);
    const auto index = static_cast<std::size_t>(role);
    if (reads_factors || role > Role::b)
      footprints.at(index) = is_prepared(problem, call, role) ? Footprint(start, bytes)
                                                              : Footprint(start, shape, call[role]);
    call.buffers_aligned = call.buffers_aligned && start.is_aligned();
    bindings.offsets.at(index) = call[role].offset;
    call[role].offset %= alignment_period;
  }
  const Footprint& output = footprints.at(static_cast<std::size_t>(Role::c));
  for (const Role role : tensor_roles) {
    if (role != Role::c && output.overlaps(footprints.at(static_cast<std::size_t>(role))))
      refuse_overlap(problem, role);
  }
  invocation.ordering.queue_is_out_of_order = out_of_order_;

  const Key key{problem, call, std::move(lineup), reads_factors};
  const bool is_tuned = run_first_taken(key, invocation, footprints);
  if (reads_factors) chooser_.count_call(in_context_->device, problem, is_tuned);
}

bool Runner::run_first_taken(const Key& key, Invocation& invocation, const Footprints& footprints) {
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
      if (found->second.has_stand_in) builder_.wake();
    }
    Served& served = found->second;
    const auto error = try_to_run(served, invocation, footprints);
    if (!error) {
      const bool is_tuned = served.newest.is_tuned();
      if (lacks_memory) served_.erase(found);
      return is_tuned;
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
  // The caller sized any scratch buffer for another config.
  if (!served.refused.empty() || served.has_stand_in) invocation.scratch_is_optional = true;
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

std::vector<Choice> Runner::choices_for(const Key& key) {
  // With alpha = 0, A and B may hold anything, and only the plain kernel leaves them unread.
  if (!key.reads_factors) return {{.family = "plain", .config = {{"GROUP_SIZE", 16}}}};
  return key.lineup ? key.lineup->choices_for(key.problem)
                    : chooser_.choices(in_context_->device, key.problem);
}

Runner::Served Runner::serve(const Key& key, std::vector<Refused> refused) {
  require_fit(key.problem, in_context_->device);
  // Taken first, so that an answer that comes during the build is not overlooked. A plan's choice
  // may be older than any edition.
  const std::int64_t edition = key.lineup ? -1 : chooser_.edition();
  const std::vector<Choice> choices = choices_for(key);
  if (in_context_->settings.builds_in_background && !key.lineup && key.reads_factors &&
      refused.empty()) {
    if (auto served = serve_without_waiting(key, choices)) return std::move(*served);
  }
  auto [choice, executable] =
      in_context_->first_that_serves(choices, key.problem, key.call, refused);
  in_context_->log(key.problem, choice);
  return {{choice, edition, std::move(refused)}, std::move(executable), choice};
}

// Nothing if something is amiss, which the usual way will meet too, and get round.
std::optional<Runner::Served> Runner::serve_without_waiting(
    const Key& key, const std::vector<Choice>& choices) try {
  StandIns& stand_ins = in_context_->stand_ins;
  const Serving wanted = first_that_accepts(choices, key.problem, key.call, in_context_->device);
  const auto other = stand_ins.is_ready(wanted.plan)
                         ? std::nullopt
                         : stand_ins.for_call(key.problem, key.call, choices);
  const Serving& serving = other ? *other : wanted;
  Executable executable(serving.plan, in_context_->programs);
  stand_ins.note_ready(serving);
  in_context_->log(key.problem, serving.choice, other ? " (a stand-in)" : "");
  return Served{{wanted.choice, -1, {}, other.has_value()}, std::move(executable), serving.choice};
} catch (const std::runtime_error&) {
  return std::nullopt;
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
    return enqueue_with_images(executable, invocation.bindings, invocation.ordering);
  }
  scratch_.use(bytes, invocation.ordering, [&](cl_mem own, const Ordering& ordering) {
    scratch = own;
    enqueue_with_images(executable, invocation.bindings, ordering);
  });
}

void Runner::enqueue_with_images(Executable& executable, Bindings& bindings,
                                 const Ordering& ordering) {
  if (executable.images().empty())
    return pacer_.enqueue(executable, queue_.get(), bindings, ordering);
  images_.use(executable.images(), ordering, [&](const Images& images, const Ordering& in_turn) {
    bindings.images = images;
    pacer_.enqueue(executable, queue_.get(), bindings, in_turn);
  });
}

std::int64_t Runner::keep_scratch_within(std::int64_t allowance) {
  if (const std::unique_lock lock(mutex_, std::try_to_lock); lock)
    allowance = saved_output_.keep_within(images_.keep_within(scratch_.keep_within(allowance)));
  if (const std::unique_lock lock(staging_mutex_, std::try_to_lock); lock)
    allowance = staging_.keep_within(allowance);
  return allowance;
}

bool Runner::is_closing() const {
  return builder_.closing() || (chooser_.link() != nullptr && chooser_.link()->closing());
}

void Runner::upgrade() {
  const std::int64_t edition = chooser_.edition();
  std::vector<std::pair<Key, Standing>> stale;
  std::unique_lock lock(mutex_);
  for (auto& [key, served] : served_) {
    const bool may_change = !key.lineup || chooser_.link() != nullptr;
    if (std::exchange(served.edition, edition) != edition && key.reads_factors && may_change)
      stale.emplace_back(key, served);
  }
  lock.unlock();

  std::map<Problem, Lineup> refreshed;
  for (const auto& [key, old] : stale) {
    if (is_closing()) return;
    try {
      if (key.lineup && !refreshed.contains(key.lineup->largest))
        refreshed[key.lineup->largest] = chooser_.lineup(in_context_->device, key.lineup->largest);
      upgrade(key, old,
              key.lineup ? refreshed.at(key.lineup->largest).choices_for(key.problem)
                         : choices_for(key));
    } catch (const std::exception& error) {
      chooser_.settings().log(
          fmt::format("{} keeps its config: {}", to_string(key.problem), error.what()));
    }
  }
}

void Runner::upgrade(const Key& key, const Standing& old, const std::vector<Choice>& choices) {
  if (!old.has_stand_in && same_choice(choices.front(), old.newest)) return;
  auto [choice, executable] =
      in_context_->first_that_serves(choices, key.problem, key.call, old.refused);
  if (!old.has_stand_in && same_choice(choice, old.newest)) return;
  if (old.has_stand_in || !same_kernels(choice, old.newest))
    make_ready(first_that_accepts({choice}, key.problem, key.call, in_context_->device));

  const std::lock_guard lock(mutex_);
  const auto found = served_.find(key);
  if (found == served_.end()) return;
  Served& served = found->second;
  served.newest = choice;
  if (key.lineup) return;
  served.executable = std::move(executable);
  served.running = choice;
  served.has_stand_in = false;
  in_context_->log(key.problem, choice);
}

void Runner::make_ready(const Serving& serving) {
  const Device& device = in_context_->device;
  if (!in_context_->settings.builds_in_background ||
      !has_quirk(device, Quirk::compiling_holds_launches)) {
    in_context_->warm_up(serving.choice, serving.problem, serving.call);
  } else if (!in_context_->stand_ins.is_ready(serving.plan)) {
    try {
      rehearse_outside(serving, device, [this] { return is_closing(); });
    } catch (const std::runtime_error& error) {
      if (is_closing()) throw;
      in_context_->settings.log(fmt::format("a build will hold up calls: {}", error.what()));
      in_context_->rehearse(serving);
    }
  }
  in_context_->stand_ins.note_ready(serving);
}

}  // namespace clsweep
