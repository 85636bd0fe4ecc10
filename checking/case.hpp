#pragma once

#include "kernels/family.hpp"

namespace clsweep {

// One config on one call.
struct Case {
  Problem problem;
  Call call;
  bool accumulates = false;
  std::string family;
  Config config;

  // A constant operand is prepared first, and the plan reads the copy.
  [[nodiscard]] std::optional<Preparation> preparation(const Family& its_family,
                                                       const Device& device) const {
    return its_family.preparation(problem, call, device, config);
  }
  [[nodiscard]] Call call_as_run(const Family& its_family, const Device& device) const;
  [[nodiscard]] Plan plan(const Family& its_family, const Device& device) const;
};

Case dense_case(const Problem& problem, std::string family, Config config);
std::string to_string(const Case& subject);

// The keys of the programs that a case runs. Throws Declined if it cannot run.
std::vector<std::string> programs_of(const Case& subject, const Family& family,
                                     const Device& device);

}  // namespace clsweep
