#include "db/serving.hpp"

#include "kernels/cost.hpp"

namespace clsweep {
namespace {

// Nobody has seen what a config asks for at a size that it was not tuned for, and Winograd's may
// be many times the tensors' own.
std::int64_t untuned_scratch_limit(const Problem& problem) {
  return (256 << 20) + static_cast<std::int64_t>(total_bytes(problem));
}

const Family& family_of(const Choice& choice) {
  const Family* family = find_family(built_in_families(), choice.family);
  if (family == nullptr) throw Declined("libclsweep cannot run the family " + choice.family);
  return *family;
}

}  // namespace

PreparedAs copy_for(const Choice& choice, const Problem& problem) {
  const Family* family =
      constant_of(problem) ? find_family(built_in_families(), choice.family) : nullptr;
  return family == nullptr ? PreparedAs::nothing : family->prepared_as(problem, choice.config);
}

std::optional<Preparation> preparation_of(const Choice& choice, const Problem& problem,
                                          const Call& call, const Device& device) {
  return family_of(choice).preparation(problem, call, device, choice.config);
}

Plan plan_of(const Choice& choice, const Problem& problem, Call call, const Device& device) {
  if (choice.match != Match::exact)
    call.scratch_limit = std::min(call.scratch_limit, untuned_scratch_limit(problem));
  return family_of(choice).plan(problem, call, device, choice.config);
}

Serving first_that_accepts(const std::vector<Choice>& choices, const Problem& problem,
                           const Call& call, const Device& device) {
  for (std::size_t i = 0;; ++i) {
    try {
      Plan plan = plan_of(choices.at(i), problem, call, device);
      return {problem, call, choices[i], std::move(plan)};
    } catch (const Declined&) {
      if (i + 1 == choices.size()) throw;
    }
  }
}

std::vector<Problem> problems_throughout(const Range& range) {
  constexpr std::size_t most = 4096;
  std::vector<Problem> problems;
  for (const Sizes& sizes : sizes_throughout(range.box(), most))
    problems.push_back(range.at(sizes));
  return problems;
}

void ProgramSamples::add(Serving serving) {
  const auto kept = std::make_shared<const Serving>(std::move(serving));
  for (const Launch& launch : kept->plan.launches) {
    Extremes& extremes = launches_[{launch.program.key(), launch.group_size}];
    extremes.emplace(launch.groups, kept);
    if (extremes.size() > 2) extremes.erase(std::next(extremes.begin()));
  }
}

std::set<std::shared_ptr<const Serving>> ProgramSamples::all() const {
  std::set<std::shared_ptr<const Serving>> found;
  for (const auto& [program, extremes] : launches_) {
    for (const auto& [groups, serving] : extremes) found.insert(serving);
  }
  return found;
}

}  // namespace clsweep
