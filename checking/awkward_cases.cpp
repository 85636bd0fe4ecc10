#include "checking/awkward_cases.hpp"

namespace clsweep {
namespace {

// A short side stays short, so that families for skinny shapes are not excused.
Gemm resized(Gemm problem, std::int64_t small, std::int64_t large, std::int64_t depth) {
  constexpr std::int64_t short_side = 64;
  problem.m = problem.m <= short_side ? small : large;
  problem.n = problem.n <= short_side ? small : large + alignment_period;
  problem.k = depth;
  problem.batch = 2;
  return problem;
}

// The same filter over a small image that is not square.
Conv resized(Conv problem, std::int64_t channels, std::int64_t side) {
  const bool depthwise = problem.is_depthwise() && problem.groups > 1;
  problem.n = 3;
  problem.groups = depthwise ? round_up(channels, 4) : std::min<std::int64_t>(problem.groups, 2);
  problem.c = problem.groups * (depthwise ? 1 : channels);
  problem.k = problem.groups * (depthwise ? 1 : channels + alignment_period);
  for (Direction* d : {&problem.y, &problem.x}) {
    d->image = std::max<std::int64_t>(d->reach() - d->pad_before - d->pad_after, 1) + side;
    side += 4;
  }
  return problem;
}

// Each with whether it is to be aligned.
std::vector<std::pair<Problem, bool>> awkward_problems(const Problem& problem) {
  if (const auto* conv = std::get_if<Conv>(&problem)) {
    return {{resized(*conv, 19, 10), false}, {resized(*conv, 24, 11), true}};
  }
  const Gemm odd = resized(std::get<Gemm>(problem), 37, 263, 291);
  Gemm single = odd;
  single.m = single.n = single.k = single.batch = 1;
  return {{odd, false}, {single, false}, {resized(std::get<Gemm>(problem), 48, 272, 304), true}};
}

bool can_run(const Case& subject, const Family& family, const Device& device) try {
  return !programs_of(subject, family, device).empty();
} catch (const Declined&) {
  return false;
}

// A user's kernel may take no batch, no gaps or no offsets, and is checked on what it does take.
Case as_far_as_taken(Case subject, const Family& family, const Device& device) {
  if (can_run(subject, family, device)) return subject;
  for (const bool batched : {true, false}) {
    if (auto* gemm = std::get_if<Gemm>(&subject.problem); gemm != nullptr && !batched)
      gemm->batch = 1;
    for (const auto& [offset, gap] : {std::pair{3, 2}, {16, 16}, {0, 2}, {3, 0}, {0, 0}}) {
      subject.call = padded_call(subject.problem, offset, gap);
      if (can_run(subject, family, device)) return subject;
    }
  }
  return subject;
}

// For a kernel that takes only multiples of its tiles.
Problem round_problem(const Problem& problem) {
  if (const auto* conv = std::get_if<Conv>(&problem)) return resized(*conv, 48, 15);
  Gemm round = std::get<Gemm>(problem);
  std::tie(round.m, round.n, round.k, round.batch) = std::tuple(256, 512, 384, 2);
  return round;
}

}  // namespace

std::vector<Case> awkward_cases(const Case& subject, const Family& family, const Device& device) {
  const auto problems = awkward_problems(subject.problem);
  // Unaligned ones share the first one's call, and so their programs.
  const Call unaligned = padded_call(problems.front().first, 3, 2);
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
