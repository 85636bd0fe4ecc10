#include "kernels/problem.hpp"

#include <fmt/core.h>

#include "kernels/notation.hpp"
#include "os/error.hpp"

namespace clsweep {

std::string_view operation_of(const Problem& problem) {
  return operation_names.at(problem.index());
}

std::optional<Problem> find_operation(std::string_view name) {
  for (const Problem& example : all_operations) {
    if (operation_of(example) == name) return example;
  }
  return std::nullopt;
}

Type type_of(const Problem& problem) {
  return by_operation(problem, [](const auto& operation) { return operation.type; });
}

Tensor tensor(const Problem& problem, Role role) {
  return by_operation(problem, [&](const auto& operation) { return tensor(operation, role); });
}

std::string_view name_of(const Problem& problem, Role role) {
  return role == Role::scratch ? role_names[role] : tensor(problem, role).declared.name;
}

double flops(const Problem& problem) {
  return by_operation(problem, [](const auto& operation) { return flops(operation); });
}

void require_fit(const Problem& problem, const Device& device) {
  const auto refuse = [&](std::string_view what, std::string_view verb, double needed,
                          std::int64_t limit) {
    constexpr double mebibyte = 1 << 20;
    if (needed <= static_cast<double>(limit)) return;
    throw InputError(fmt::format(
        "{} is too large for {}: {} {} {:.0f} MiB, and the limit is {:.0f} MiB", to_string(problem),
        device.name, what, verb, needed / mebibyte, static_cast<double>(limit) / mebibyte));
  };
  double total = 0;
  for (const Role role : tensor_roles) {
    const Tensor shape = tensor(problem, role);
    const double bytes = shape.bytes();
    refuse(shape.declared.name, "takes", bytes, device.max_buffer_bytes);
    total += bytes;
  }
  refuse("its tensors", "take", total, device.global_memory_bytes);
  if (type_of(problem) == Type::f64 && !device.has("cl_khr_fp64")) {
    throw InputError(fmt::format("type=f64 needs cl_khr_fp64, which {} lacks", device.name));
  }
}

std::string kind_of(const Problem& problem) {
  std::string kind = fmt::format("{} {}", operation_of(problem), type_names[type_of(problem)]);
  const Type of_b = tensor(problem, Role::b).type;
  return of_b == type_of(problem) ? kind : fmt::format("{} {}", kind, type_names[of_b]);
}

Features features(const Problem& problem) {
  return by_operation(problem, [](const auto& operation) { return features(operation); });
}

std::optional<double> distance(const Problem& a, const Problem& b) {
  if (a.index() != b.index() || type_of(a) != type_of(b) ||
      tensor(a, Role::b).type != tensor(b, Role::b).type)
    return std::nullopt;
  return distance(features(a), features(b));
}

std::optional<Problem> halved(const Problem& problem) {
  return by_operation(
      problem, [](const auto& operation) { return std::optional<Problem>(halved(operation)); });
}

std::vector<Problem> with_each_constant(const Problem& problem) {
  return by_operation(problem, [](const auto& operation) {
    const auto all = with_each_constant(operation);
    return std::vector<Problem>(all.begin(), all.end());
  });
}

std::optional<Role> constant_of(const Problem& problem) {
  for (const Role role : tensor_roles) {
    if (tensor(problem, role).declared.constant) return role;
  }
  return std::nullopt;
}

Problem with_wide_sums(Problem problem) {
  by_operation(problem, [](Gemm& gemm) { gemm.half_sums = false; }, [](Conv&) {});
  return problem;
}

std::vector<Problem> backward_passes(const Problem& problem) {
  return by_operation(problem, [](const auto& operation) {
    const auto passes = backward_passes(operation);
    return std::vector<Problem>(passes.begin(), passes.end());
  });
}

std::vector<Awkward<Problem>> awkward_problems(const Problem& problem) {
  std::vector<Awkward<Problem>> all;
  by_operation(problem, [&](const auto& operation) {
    for (const auto& [other, aligned] : awkward_problems(operation))
      all.push_back({other, aligned});
  });
  if (!constant_of(problem)) return all;
  // A constant operand is prepared, but a call may also pass it as it is.
  all.back().problem = without_constant(all.back().problem);
  all.push_back({without_constant(all.front().problem), false});
  return all;
}

Problem round_problem(const Problem& problem) {
  const Problem plain = without_constant(problem);
  return by_operation(plain,
                      [](const auto& operation) { return Problem(round_problem(operation)); });
}

}  // namespace clsweep
