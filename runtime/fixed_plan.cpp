#include "runtime/fixed_plan.hpp"

#include "kernels/family.hpp"
#include "os/error.hpp"

namespace clsweep {

FixedPlan::FixedPlan(std::shared_ptr<Library> library, std::shared_ptr<DeviceInContext> in_context,
                     const Described& described)
    : library_(std::move(library)), in_context_(std::move(in_context)), described_(described) {
  validate(described.problem, described.call);
  require_fit(described.problem, in_context_->device);
  fixed_ = choose();
  in_context_->log(described_.problem, fixed_.choice());
}

FixedPlan::Fixed FixedPlan::choose() const {
  const Problem& problem = described_.problem;
  // Unaligned tensors may have to be copied, which takes the most scratch memory.
  Call hardest = described_.call;
  hardest.buffers_aligned = false;
  const auto most_scratch = [&](const Choice& choice) {
    Call adding = hardest;
    adding.adds_to_convolution = true;
    return std::max(in_context_->plan(choice, problem, hardest).scratch_bytes,
                    in_context_->plan(choice, problem, adding).scratch_bytes);
  };
  std::vector<Choice> choices = library_->chooser().choices(in_context_->device, problem);
  std::erase_if(choices, [&](const Choice& choice) {
    try {
      most_scratch(choice);
      return false;
    } catch (const Declined& reason) {
      in_context_->settings.log(choice.family + " cannot serve: " + reason.what());
      return true;
    }
  });
  const Choice choice = in_context_->first_that_serves(choices, problem, described_.call).first;
  choices.erase(choices.begin(), std::ranges::find(choices, choice.family, &Choice::family));
  choices.front() = choice;
  return {std::make_shared<const Pinned>(Pinned{choices, problem}), to_string(choice.config),
          most_scratch(choice)};
}

void FixedPlan::refresh() {
  library_->require_own();
  library_->chooser().forget(in_context_->device, described_.problem);
  Fixed fresh = choose();
  const std::lock_guard lock(mutex_);
  // The queues keep what they have built for the same pin.
  if (same_choice(fresh.choice(), fixed_.choice())) return;
  fixed_ = std::move(fresh);
  in_context_->log(described_.problem, fixed_.choice());
}

void FixedPlan::run(cl_command_queue queue, Invocation& invocation) const {
  library_->require_own();
  const auto runner = library_->runner_for(queue);
  if (runner->in_context() != in_context_) {
    throw InputError("the queue has another context or device than the plan");
  }
  std::unique_lock lock(mutex_);
  auto pinned = fixed_.pinned;
  // A smaller call may be split in other ways, and must still fit the caller's scratch buffer.
  invocation.call.scratch_limit = fixed_.scratch_bytes;
  lock.unlock();
  runner->run(invocation, std::move(pinned));
}

clsweep_plan_info FixedPlan::info() const {
  const std::lock_guard lock(mutex_);
  return {.size = sizeof(clsweep_plan_info),
          .family = fixed_.choice().family.c_str(),
          .config = fixed_.config_text.c_str(),
          // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the names are literals
          .match = match_names[fixed_.choice().match].data(),
          .scratch_bytes = static_cast<std::size_t>(fixed_.scratch_bytes)};
}

}  // namespace clsweep
