#include "runtime/fixed_plan.hpp"

#include "kernels/family.hpp"
#include "os/error.hpp"

namespace clsweep {

FixedPlan::FixedPlan(std::shared_ptr<Library> library, cl_command_queue queue,
                     const Described& described)
    : library_(std::move(library)),
      place_(library_->runner_for(queue)->place()),
      described_(described) {
  validate(described.problem, described.call);
  require_fit(described.problem, place_->device);
  fixed_ = choose();
}

FixedPlan::Fixed FixedPlan::choose() const {
  const Problem& problem = described_.problem;
  // Unaligned tensors may have to be copied, which takes the most scratch memory.
  Call hardest = described_.call;
  hardest.buffers_aligned = false;
  std::vector<Choice> able;
  std::map<std::string, std::int64_t> scratch_bytes;
  for (const Choice& choice : library_->chooser().choices(place_->device, problem)) {
    try {
      const Family& family = *find_family(built_in_families(), choice.family);
      scratch_bytes[choice.family] =
          family.plan(problem, hardest, place_->device, choice.config).scratch_bytes;
      able.push_back(choice);
    } catch (const Declined& reason) {
      library_->chooser().settings().log(choice.family + " cannot serve: " + reason.what());
    }
  }
  const Choice choice =
      first_that_serves(able, problem, described_.call, *place_, library_->chooser().settings())
          .first;
  return {std::make_shared<const Choice>(choice), to_string(choice.config),
          scratch_bytes.at(choice.family)};
}

void FixedPlan::refresh() {
  library_->chooser().forget(place_->device, described_.problem);
  Fixed fresh = choose();
  const std::lock_guard lock(mutex_);
  fixed_ = std::move(fresh);
}

void FixedPlan::run(cl_command_queue queue, const Invocation& invocation) const {
  const auto& [problem, call, bindings, ordering] = invocation;
  const auto runner = library_->runner_for(queue);
  if (runner->place()->context != place_->context || runner->place()->handle != place_->handle) {
    throw InputError("the queue has another context or device than the plan");
  }
  std::unique_lock lock(mutex_);
  auto choice = fixed_.choice;
  lock.unlock();
  runner->run(library_->chooser(), problem, call, bindings, ordering, std::move(choice));
}

clsweep_plan_info FixedPlan::info() const {
  const std::lock_guard lock(mutex_);
  return {.size = sizeof(clsweep_plan_info),
          .family = fixed_.choice->family.c_str(),
          .config = fixed_.config_text.c_str(),
          // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the names are literals
          .match = match_names[fixed_.choice->match].data(),
          .scratch_bytes = static_cast<std::size_t>(fixed_.scratch_bytes)};
}

}  // namespace clsweep
