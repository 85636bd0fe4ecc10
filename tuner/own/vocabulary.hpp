// The names by which a family file speaks of problems, calls and devices.
#pragma once

#include <span>

#include "kernels/call.hpp"
#include "tuner/own/expression.hpp"

namespace clsweep::own {

// The keys of `accepts`, with the values that the notation has for each. The first is the default.
std::map<std::string, std::span<const std::string_view>> choices_of(const Problem& problem);

// Its sizes, and for each of those choices the position of its value.
Values problem_values(const Problem& problem);
Values device_values(const Device& device);
Values call_values(const Problem& problem, const Call& call);

std::map<std::string, Role> buffers_of(const Problem& problem);

// A value that a kernel must be told of, unless it is the usual one. Naming any of `names` will do.
struct Unusual {
  std::string what;
  std::vector<std::string> names;
};
std::vector<Unusual> unusual_in(const Problem& problem);
std::vector<Unusual> unusual_in(const Problem& problem, const Call& call);

}  // namespace clsweep::own
