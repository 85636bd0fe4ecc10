// What a family file says. docs/own-kernels.md describes its keys.
#pragma once

#include <set>

#include "kernels/space.hpp"
#include "tuner/own/expression.hpp"
#include "wire/json.hpp"

namespace clsweep::own {

struct KernelArgument {
  enum class Kind : std::uint8_t { buffer, alpha, beta, slope, int32, int64, local_bytes };

  Kind kind;
  std::string buffer;
  std::optional<Expression> value;
};

struct Definition {
  std::string name;
  Problem operation;  // any problem of it
  std::map<std::string, std::set<std::int64_t>> accepts;
  std::vector<std::string> sources;
  std::vector<std::string> modules;
  std::optional<Expression> module;
  std::string entry;
  std::string options;
  std::vector<Space::Parameter> parameters;
  Config defaults;
  std::vector<std::pair<std::string, Expression>> constraints;
  std::vector<std::pair<std::string, Expression>> defines;
  std::map<std::uint32_t, KernelArgument> specializations;
  std::vector<Expression> global;
  std::vector<Expression> local;
  std::vector<KernelArgument> arguments;
  std::set<std::string> names_used;  // by any expression
};

// Throws an InputError that names the key at fault.
Definition read_definition(const json::value& file);

}  // namespace clsweep::own
