#include "tuner/checking/checks.hpp"

namespace clsweep {
namespace {

// A short side stays short, so that families for skinny shapes are not excused.
Problem resized(Problem problem, std::int64_t small, std::int64_t large, std::int64_t depth) {
  constexpr std::int64_t short_side = 64;
  problem.m = problem.m <= short_side ? small : large;
  problem.n = problem.n <= short_side ? small : large + alignment_period;
  problem.k = depth;
  problem.batch = 2;
  return problem;
}

}  // namespace

Report check_thoroughly(Worker& worker, const Case& subject, double expected_us) {
  Report report;
  for (const Inputs inputs : {Inputs::integer, Inputs::real}) {
    report = worker.ask({.action = Action::check,
                         .subject = subject,
                         .inputs = inputs,
                         .calls = 2,
                         .expected_us = expected_us});
    if (!report.ok()) break;
  }
  return report;
}

std::vector<Case> awkward_cases(const Case& subject, const Family& family, const Device& device) {
  const Problem odd = resized(subject.problem, 37, 263, 291);
  const Problem ragged = resized(subject.problem, 48, 272, 304);
  Problem single = odd;
  single.m = single.n = single.k = single.batch = 1;
  // The first two share their call, and so their programs.
  const Call unaligned = padded_call(odd, 3, 2);
  std::vector<Case> cases{{odd, unaligned, true, subject.family, subject.config},
                          {single, unaligned, false, subject.family, subject.config},
                          {ragged, padded_call(ragged, 16, 16), true, subject.family, subject.config}};
  std::erase_if(cases, [&](const Case& awkward) {
    try {
      return programs_of(awkward, family, device).empty();
    } catch (const Declined&) {
      return true;
    }
  });
  return cases;
}

std::vector<std::string> programs_of(const Case& subject, const Family& family, const Device& device) {
  const Plan plan = family.plan(subject.problem, subject.call, device, subject.config);
  std::vector<std::string> keys(plan.launches.size());
  std::ranges::transform(plan.launches, keys.begin(), [](const Launch& launch) { return launch.program.key(); });
  return keys;
}

}  // namespace clsweep
