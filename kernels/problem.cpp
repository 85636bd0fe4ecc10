#include "kernels/problem.hpp"

#include <fmt/core.h>

#include "kernels/notation.hpp"
#include "os/error.hpp"

namespace clsweep {

Type type_of(const Problem& problem) {
  return std::visit([](const auto& operation) { return operation.type; }, problem);
}

Tensor tensor(const Problem& problem, Role role) {
  return std::visit([&](const auto& operation) { return tensor(operation, role); }, problem);
}

std::string_view name_of(const Problem& problem, Role role) {
  const auto* conv = std::get_if<Conv>(&problem);
  return conv != nullptr && role <= Role::c ? part_names[part_in(*conv, role)] : role_names[role];
}

double flops(const Problem& problem) {
  return std::visit([](const auto& operation) { return flops(operation); }, problem);
}

void require_fit(const Problem& problem, const Device& device) {
  const auto refuse = [&](std::string_view what, double needed, std::int64_t limit) {
    constexpr double mebibyte = 1 << 20;
    if (needed <= static_cast<double>(limit)) return;
    throw InputError(fmt::format(
        "{} is too large for {}: {} {:.0f} MiB, and the limit is {:.0f} MiB", to_string(problem),
        device.name, what, needed / mebibyte, static_cast<double>(limit) / mebibyte));
  };
  double total = 0;
  for (const Role role : tensor_roles) {
    const Tensor shape = tensor(problem, role);
    const double bytes = shape.elements() * static_cast<double>(size_of(shape.type));
    refuse(fmt::format("{} takes", name_of(problem, role)), bytes, device.max_buffer_bytes);
    total += bytes;
  }
  refuse("its tensors take", total, device.global_memory_bytes);
  if (type_of(problem) == Type::f64 && !device.has("cl_khr_fp64")) {
    throw InputError(fmt::format("type=f64 needs cl_khr_fp64, which {} lacks", device.name));
  }
}

std::string kind_of(const Problem& problem) {
  return fmt::format("{} {}", std::holds_alternative<Gemm>(problem) ? "gemm" : "conv",
                     type_names[type_of(problem)]);
}

std::optional<double> distance(const Problem& a, const Problem& b) {
  if (a.index() != b.index() || type_of(a) != type_of(b)) return std::nullopt;
  return std::visit(
      [&]<typename Operation>(const Operation& x) { return distance(x, std::get<Operation>(b)); },
      a);
}

std::optional<Problem> halved(const Problem& problem) {
  return std::visit([](const auto& operation) { return std::optional<Problem>(halved(operation)); },
                    problem);
}

std::vector<Problem> backward_passes(const Problem& problem) {
  if (const auto* gemm = std::get_if<Gemm>(&problem)) {
    if (gemm->type == Type::i8) return {};
    return {gradient_of_a(*gemm), gradient_of_b(*gemm)};
  }
  Conv data = std::get<Conv>(problem);
  if (data.pass != Pass::forward) return {};
  data.bias = false;
  data.activation = Activation::none;
  Conv filter = data;
  data.pass = Pass::backward_data;
  filter.pass = Pass::backward_filter;
  return {data, filter};
}

}  // namespace clsweep
