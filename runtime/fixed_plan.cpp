#include "runtime/fixed_plan.hpp"

#include <fmt/core.h>

#include "kernels/family.hpp"
#include "os/error.hpp"
#include "runtime/buffer_size.hpp"

namespace clsweep {
namespace {

// Unaligned tensors may have to be copied, which takes the most scratch memory.
std::int64_t most_scratch(const Choice& choice, const Problem& problem, Call call,
                          const Device& device) {
  call.buffers_aligned = false;
  const std::int64_t bytes = plan_of(choice, problem, call, device).scratch_bytes;
  call.adds_to_convolution = true;
  return std::max(bytes, plan_of(choice, problem, call, device).scratch_bytes);
}

// The copy is laid out for the descriptor's sizes, of which only a batch can be cut short.
bool uses_whole_copy(const Problem& described, const Problem& called) {
  const auto role = constant_of(described);
  if (!role) return false;
  const Tensor whole = tensor(described, *role), part = tensor(called, *role);
  return part.lines == whole.lines && part.length == whole.length;
}

void require_room_for_copy(cl_mem memory, std::int64_t bytes, const Footprint& operand) {
  constexpr std::string_view name = "the memory for the prepared copy";
  if (!holds(memory, bytes)) throw InputError(too_small(memory, name, bytes));
  const auto start = BufferStart::of(memory);
  if (!start.is_aligned()) throw InputError(fmt::format("{} must be aligned to 128 bytes", name));
  if (Footprint(start, bytes).overlaps(operand))
    throw InputError(fmt::format("{} overlaps the operand", name));
}

}  // namespace

FixedPlan::FixedPlan(std::shared_ptr<Library> library, std::shared_ptr<DeviceInContext> in_context,
                     const Described& described)
    : library_(std::move(library)), in_context_(std::move(in_context)), described_(described) {
  validate(described.problem, described.call);
  require_fit(described.problem, in_context_->device);
  fixed_ = best_ = choose(library_->chooser().lineup(in_context_->device, described.problem));
  in_context_->log(described_.problem, fixed_.choice());
}

FixedPlan::Fixed FixedPlan::choose(const Lineup& lineup) const {
  const auto& [problem, call, least] = described_;
  if (!constant_of(problem)) return choose_for(lineup, call);
  for (Lineup rest = lineup;; rest.choices.erase(rest.choices.begin())) {
    const Choice& first = rest.choices.front();
    try {
      const Preparation preparation =
          preparation_of(first, problem, call, in_context_->device).value();
      most_scratch(first, problem, preparation.call, in_context_->device);
      const Executable built(preparation.plan, in_context_->programs);
      Fixed fixed = choose_for(rest, preparation.call);
      fixed.preparer = first;
      return fixed;
    } catch (const std::runtime_error& error) {
      if (rest.choices.size() == 1) throw;
      in_context_->settings.log(first.family + " cannot serve: " + error.what());
    }
  }
}

FixedPlan::Fixed FixedPlan::choose_for(Lineup lineup, const Call& call) const {
  const Problem& problem = described_.problem;
  const Device& device = in_context_->device;
  const auto serving = [&](const Call& which) {
    std::vector<Choice> able;
    std::ranges::copy_if(lineup.choices, std::back_inserter(able), [&](const Choice& choice) {
      try {
        most_scratch(choice, problem, which, device);
        return true;
      } catch (const Declined& reason) {
        in_context_->settings.log(choice.family + " cannot serve: " + reason.what());
        return false;
      }
    });
    return able;
  };
  std::vector<Choice> choices = serving(call);
  const Choice choice = in_context_->first_that_serves(choices, problem, call).first;
  choices.erase(choices.begin(), std::ranges::find(choices, choice.family, &Choice::family));
  choices.front() = choice;
  std::int64_t scratch_bytes = most_scratch(choice, problem, call, device);
  if (call.prepared != PreparedAs::nothing) {
    // For calls that pass the operand itself.
    const std::vector<Choice> others = serving(described_.call);
    if (!others.empty())
      scratch_bytes =
          std::max(scratch_bytes, most_scratch(others.front(), problem, described_.call, device));
    for (const Choice& other : others) {
      if (std::ranges::count(choices, other.family, &Choice::family) == 0) choices.push_back(other);
    }
  }
  lineup.choices = std::move(choices);
  lineup.copy = call.prepared;
  scratch_bytes = std::max(scratch_bytes, build_declared_sizes(lineup, call));
  return {.lineup = std::make_shared<const Lineup>(std::move(lineup)),
          .config_text = to_string(choice.config),
          .scratch_bytes = scratch_bytes,
          .call = call};
}

std::int64_t FixedPlan::build_declared_sizes(const Lineup& lineup, const Call& call) const {
  const Range range{described_.problem, described_.least};
  if (range.is_single()) return 0;
  std::int64_t scratch_bytes = 0;
  ProgramSamples samples;
  for (const Problem& problem : problems_throughout(range)) {
    const Call& whole = uses_whole_copy(range.largest, problem) ? call : described_.call;
    Serving serving = first_that_accepts(lineup.choices_for(problem), problem,
                                         call_on_smaller(whole, problem), in_context_->device);
    scratch_bytes = std::max(scratch_bytes, serving.plan.scratch_bytes);
    samples.add(std::move(serving));
  }
  for (const auto& serving : samples.all()) {
    try {
      in_context_->rehearse(*serving);
    } catch (const std::runtime_error& error) {
      // Its calls will go on to the next config.
      in_context_->settings.log(serving->choice.family + " cannot serve: " + error.what());
    }
  }
  return scratch_bytes;
}

void FixedPlan::refresh() {
  library_->require_own();
  library_->chooser().forget(in_context_->device, described_.problem);
  Lineup lineup = library_->chooser().lineup(in_context_->device, described_.problem);
  Fixed best = choose(lineup);
  std::unique_lock lock(mutex_);
  const Fixed before = fixed_;
  const auto copy = copy_;
  lock.unlock();
  Fixed fresh = best;
  if (copy && best.call != before.call) {
    lineup.choices.push_back(before.choice());
    fresh = choose_for(lineup, before.call);
  }
  lock.lock();
  best_ = std::move(best);
  // Another thread may have prepared meanwhile.
  if (!copy_ || fresh.call == fixed_.call) take(std::move(fresh));
}

void FixedPlan::take(Fixed fresh) {
  // The queues keep what they have built for the same lineup.
  if (fresh.lineup->chooses_as(*fixed_.lineup)) return;
  fixed_ = std::move(fresh);
  in_context_->log(described_.problem, fixed_.choice());
}

std::shared_ptr<Runner> FixedPlan::runner_for(cl_command_queue queue) const {
  library_->require_own();
  auto runner = library_->runner_for(queue);
  if (runner->in_context() != in_context_) {
    throw InputError("the queue has another context or device than the plan");
  }
  return runner;
}

void FixedPlan::prepare(cl_command_queue queue, Invocation invocation) {
  auto& [problem, call, bindings, ordering, scratch_is_optional] = invocation;
  ordering.queue_is_out_of_order = runner_for(queue)->out_of_order();
  const Role role = constant_of(problem).value();
  const Tensor shape = tensor(problem, role);
  if (const std::int64_t bytes = bytes_spanned(shape, call[role]); !holds(bindings[role], bytes))
    throw InputError(too_small(bindings[role], shape.declared.name, bytes));
  const auto start = BufferStart::of(bindings[role]);
  call.buffers_aligned = start.is_aligned();
  bindings.offsets.at(static_cast<std::size_t>(role)) = call[role].offset;

  std::unique_lock lock(mutex_);
  Fixed best = best_;
  lock.unlock();
  const Plan plan = preparation_of(best.preparer, problem, call, in_context_->device).value().plan;
  // Calls that are under way go on with the old copy, unless the caller has us write over it.
  cl_mem& memory = bindings[Role::scratch];
  auto copy = std::make_shared<opencl::Buffer>();
  if (!plan.images.empty()) {
    *copy = create_image(in_context_->context.get(), plan.images.front());
    bindings.images.front() = copy->get();
  } else if (memory == nullptr) {
    *copy = opencl::create_buffer(in_context_->context.get(), plan.scratch_bytes);
    memory = copy->get();
  } else {
    require_room_for_copy(memory, plan.scratch_bytes, {start, shape, call[role]});
    clRetainMemObject(memory);
    copy->reset(memory);
  }
  Executable(plan, in_context_->programs).enqueue(queue, bindings, ordering);
  lock.lock();
  copy_ = std::move(copy);
  take(std::move(best));
}

void FixedPlan::run(cl_command_queue queue, Invocation& invocation) const {
  const auto runner = runner_for(queue);
  std::unique_lock lock(mutex_);
  auto lineup = fixed_.lineup;
  const auto copy = copy_;
  const auto role = copy ? constant_of(invocation.problem) : std::nullopt;
  if (role && invocation.bindings[*role] == nullptr) {
    if (!uses_whole_copy(described_.problem, invocation.problem)) {
      throw InputError(fmt::format(
          "{0} was prepared at the descriptor's sizes; pass {0} itself to use a part of it",
          name_of(described_.problem, *role)));
    }
    invocation.call = with_copy_of(fixed_.call, invocation.problem, invocation.call);
    invocation.bindings[*role] = copy->get();
  }
  // A smaller call may be split in other ways, and must still fit the caller's scratch buffer.
  if (invocation.bindings[Role::scratch] != nullptr)
    invocation.call.scratch_buffer_limit = fixed_.scratch_bytes;
  lock.unlock();
  runner->run(invocation, std::move(lineup));
}

clsweep_plan_info FixedPlan::info() const {
  const std::lock_guard lock(mutex_);
  // An image takes none of the caller's memory, but OpenCL makes no buffer of 0 bytes.
  const std::int64_t prepared_bytes =
      best_.call.prepared == PreparedAs::image ? 1 : best_.call.prepared_bytes;
  return {.size = sizeof(clsweep_plan_info),
          .family = fixed_.choice().family.c_str(),
          .config = fixed_.config_text.c_str(),
          // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the names are literals
          .match = match_names[fixed_.choice().match].data(),
          .scratch_bytes = static_cast<std::size_t>(fixed_.scratch_bytes),
          .prepared_bytes = static_cast<std::size_t>(prepared_bytes)};
}

}  // namespace clsweep
