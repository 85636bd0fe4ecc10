#include "checking/case.hpp"

#include <fmt/core.h>

#include "kernels/notation.hpp"

namespace clsweep {

Call Case::call_as_run(const Family& its_family, const Device& device) const {
  const auto before = preparation(its_family, device);
  Call whole = before ? before->call : call;
  whole.adds_to_convolution = accumulates;
  return whole;
}

Plan Case::plan(const Family& its_family, const Device& device) const {
  return its_family.plan(problem, call_as_run(its_family, device), device, config);
}

Case dense_case(const Problem& problem, std::string family, Config config) {
  return {problem, dense_call(problem), false, std::move(family), std::move(config)};
}

std::string to_string(const Case& subject) {
  std::string text = to_string(subject.problem);
  if (subject.call != dense_call(subject.problem)) {
    for (const Role role : {Role::a, Role::b, Role::c}) {
      const auto& [offset, ld, stride] = subject.call[role];
      text +=
          fmt::format(", {} at {} with ld {} and stride {}", role_names[role], offset, ld, stride);
    }
  }
  return subject.accumulates ? text + ", adding to C" : text;
}

std::vector<std::string> programs_of(const Case& subject, const Family& family,
                                     const Device& device) {
  const Plan plan = subject.plan(family, device);
  std::vector<std::string> keys(plan.launches.size());
  std::ranges::transform(plan.launches, keys.begin(),
                         [](const Launch& launch) { return launch.program.key(); });
  return keys;
}

}  // namespace clsweep
