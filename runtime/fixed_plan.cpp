#include "runtime/fixed_plan.hpp"

#include "kernels/family.hpp"
#include "os/error.hpp"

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

}  // namespace

FixedPlan::FixedPlan(std::shared_ptr<Library> library, std::shared_ptr<DeviceInContext> in_context,
                     const Described& described)
    : library_(std::move(library)), in_context_(std::move(in_context)), described_(described) {
  validate(described.problem, described.call);
  require_fit(described.problem, in_context_->device);
  fixed_ = choose();
  in_context_->log(described_.problem, fixed_.choice());
}

FixedPlan::Fixed FixedPlan::choose() const {
  const auto& [problem, call, least] = described_;
  const Device& device = in_context_->device;
  Lineup lineup = library_->chooser().lineup(device, problem);
  std::vector<Choice>& choices = lineup.choices;
  std::erase_if(choices, [&](const Choice& choice) {
    try {
      most_scratch(choice, described_.problem, described_.call, device);
      return false;
    } catch (const Declined& reason) {
      in_context_->settings.log(choice.family + " cannot serve: " + reason.what());
      return true;
    }
  });
  const Choice choice = in_context_->first_that_serves(choices, problem, call).first;
  choices.erase(choices.begin(), std::ranges::find(choices, choice.family, &Choice::family));
  choices.front() = choice;
  const std::int64_t scratch_bytes =
      std::max(most_scratch(choice, problem, call, device), build_declared_sizes(lineup));
  return {std::make_shared<const Lineup>(std::move(lineup)), to_string(choice.config),
          scratch_bytes};
}

std::int64_t FixedPlan::build_declared_sizes(const Lineup& lineup) const {
  const Range range{described_.problem, described_.least};
  if (range.is_single()) return 0;
  std::int64_t scratch_bytes = 0;
  ProgramSamples samples;
  for (const Problem& problem : problems_throughout(range)) {
    Serving serving =
        first_that_accepts(lineup.choices_for(problem), problem,
                           call_on_smaller(described_.call, problem), in_context_->device);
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
  Fixed fresh = choose();
  const std::lock_guard lock(mutex_);
  // The queues keep what they have built for the same lineup.
  if (fresh.lineup->chooses_as(*fixed_.lineup)) return;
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
  auto lineup = fixed_.lineup;
  // A smaller call may be split in other ways, and must still fit the caller's scratch buffer.
  if (invocation.bindings[Role::scratch] != nullptr)
    invocation.call.scratch_limit = fixed_.scratch_bytes;
  lock.unlock();
  runner->run(invocation, std::move(lineup));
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
