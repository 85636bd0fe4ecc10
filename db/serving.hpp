// What libclsweep runs for a call, given a list of choices.
#pragma once

#include <set>

#include "kernels/family.hpp"
#include "wire/records.hpp"

namespace clsweep {

struct Serving {
  Problem problem;
  Call call;
  Choice choice;
  Plan plan;
};

// Throws Declined if the choice does not accept the call, or was not tuned for the problem and
// needs scratch memory out of proportion to it.
Plan plan_of(const Choice& choice, const Problem& problem, Call call, const Device& device);

// These two are the family's.
PreparedAs copy_for(const Choice& choice, const Problem& problem);
std::optional<Preparation> preparation_of(const Choice& choice, const Problem& problem,
                                          const Call& call, const Device& device);

// Throws Declined, with the last one's reason, if none does.
Serving first_that_accepts(const std::vector<Choice>& choices, const Problem& problem,
                           const Call& call, const Device& device);

// Every problem of the range, or enough of them to meet each program that it runs.
std::vector<Problem> problems_throughout(const Range& range);

// Of many calls, keeps a few that run all their programs. Those are each program's smallest and
// largest launch, since PoCL compiles a large grid apart from a small one.
class ProgramSamples {
 public:
  void add(Serving serving);

  [[nodiscard]] std::set<std::shared_ptr<const Serving>> all() const;

 private:
  // By program and size of work-group, and then by the number of those.
  using Extremes = std::map<std::int64_t, std::shared_ptr<const Serving>>;
  std::map<std::pair<std::string, std::int64_t>, Extremes> launches_;
};

}  // namespace clsweep
