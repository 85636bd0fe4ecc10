#include "checking/awkward_cases.hpp"

namespace clsweep {
namespace {

bool can_run(const Case& subject, const Family& family, const Device& device) try {
  return !programs_of(subject, family, device).empty();
} catch (const Declined&) {
  return false;
}

}  // namespace

Case as_far_as_taken(Case subject, const Family& family, const Device& device) {
  if (can_run(subject, family, device)) return subject;
  for (const bool batched : {true, false}) {
    if (!batched) by_operation(subject.problem, [](Gemm& gemm) { gemm.batch = 1; }, [](Conv&) {});
    for (const auto& [offset, gap] : {std::pair{3, 2}, {16, 16}, {0, 2}, {3, 0}, {0, 0}}) {
      subject.call = padded_call(subject.problem, offset, gap);
      if (can_run(subject, family, device)) return subject;
    }
  }
  return subject;
}

std::vector<Case> awkward_cases(const Case& subject, const Family& family, const Device& device) {
  const auto problems = awkward_problems(subject.problem);
  // Unaligned ones share the first one's call, and so their programs.
  const Call unaligned = padded_call(problems.front().problem, 3, 2);
  std::vector<Case> cases;
  cases.reserve(problems.size());
  for (const auto& [problem, aligned] : problems) {
    cases.push_back({problem, aligned ? padded_call(problem, 16, 16) : unaligned, cases.size() != 1,
                     subject.family, subject.config});
  }
  if (!family.built_in()) {
    cases.push_back(dense_case(round_problem(subject.problem), subject.family, subject.config));
    for (Case& awkward : cases) awkward = as_far_as_taken(awkward, family, device);
  }
  std::erase_if(cases, [&](const Case& awkward) { return !can_run(awkward, family, device); });
  return cases;
}

Case with_offsets_and_gaps(Case subject) {
  subject.call = padded_call(subject.problem, 1, 1);
  subject.accumulates = true;
  return subject;
}

std::string failure_on(const Case& other, const std::string& message) {
  return "on " + to_string(other) + ": " + message;
}

}  // namespace clsweep
