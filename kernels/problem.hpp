// A problem of any operation. The layers above kernels/ need only the functions here.
#pragma once

#include <variant>

#include "device/device.hpp"
#include "kernels/conv/conv.hpp"
#include "kernels/gemm/gemm.hpp"

namespace clsweep {

// What an operation's folder states. It is checked before the functions on Problem are declared,
// since one of those would stand in for a missing one, and call itself.
template <typename Op>
concept Operation = requires(const Op& p) {
  Op::name;
  fields_of(p);
  derived_sizes(p);
  validate(p);
  tensor(p, Role::a);
  flops(p);
  features(p);
  halved(p);
  with_each_constant(p);
  backward_passes(p);
  awkward_problems(p);
  round_problem(p);
};

template <Operation... Ops>
struct Operations {
  using Any = std::variant<Ops...>;
  static constexpr std::array names{Ops::name...};
  static constexpr std::array<Any, sizeof...(Ops)> examples{Ops()...};
};

using AllOperations = Operations<Gemm, Conv>;
using Problem = AllOperations::Any;

inline constexpr auto operation_names = AllOperations::names;
// The smallest problem of each.
inline constexpr auto all_operations = AllOperations::examples;

template <typename... Cases>
struct OperationCases : Cases... {
  using Cases::operator()...;
};

// Calls the case that takes the problem's operation. It does not compile if one is missing.
decltype(auto) by_operation(auto& problem, const auto&... cases) {
  return std::visit(OperationCases<std::decay_t<decltype(cases)>...>{cases...}, problem);
}

std::string_view operation_of(const Problem& problem);
// The smallest problem of the operation with that name.
std::optional<Problem> find_operation(std::string_view name);

Type type_of(const Problem& problem);
Tensor tensor(const Problem& problem, Role role);
std::string_view name_of(const Problem& problem, Role role);
// A convolution's are those of the direct algorithm.
double flops(const Problem& problem);

// Throws an InputError that names the cause.
void require_fit(const Problem& problem, const Device& device);

// Only problems of one kind can borrow each other's configs.
std::string kind_of(const Problem& problem);
Features features(const Problem& problem);
// How unlike two problems are to a kernel, or nothing if one's config is no guide to the other's.
std::optional<double> distance(const Problem& a, const Problem& b);

// Half the work, in a problem that runs the same programs. Nothing if it cannot be made smaller.
std::optional<Problem> halved(const Problem& problem);

// The problem with each value that the key const can take, and first without the key.
std::vector<Problem> with_each_constant(const Problem& problem);
inline Problem without_constant(const Problem& problem) {
  return with_each_constant(problem).front();
}
std::optional<Role> constant_of(const Problem& problem);

// The problem without the key sum. Its winners may serve the problem with it, but not the reverse.
Problem with_wide_sums(Problem problem);
inline bool allows_half_sums(const Problem& problem) { return with_wide_sums(problem) != problem; }

// The gradients of both inputs, if the problem is a forward one that can be trained.
std::vector<Problem> backward_passes(const Problem& problem);

// Small, odd and ragged problems with the same options. The first is unaligned.
std::vector<Awkward<Problem>> awkward_problems(const Problem& problem);
// Another with the same options, for a kernel that takes only multiples of its tiles.
Problem round_problem(const Problem& problem);

}  // namespace clsweep
