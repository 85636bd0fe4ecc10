#include "kernels/call.hpp"

#include <fmt/core.h>

#include "os/error.hpp"

namespace clsweep {
namespace {

// Matrices of C lie one after another, or side by side within each line, as attention heads do.
bool matrices_overlap(const Tensor& shape, const Placement& place) {
  if (shape.count == 1 || place.stride >= (shape.lines - 1) * place.ld + shape.length) return false;
  return place.stride < shape.length || (shape.count - 1) * place.stride + shape.length > place.ld;
}

}  // namespace

Call dense_call(const Problem& problem) { return padded_call(problem, 0, 0); }

Call padded_call(const Problem& problem, std::int64_t offset, std::int64_t gap) {
  Call call;
  for (const Role role : tensor_roles) {
    const Tensor shape = tensor(problem, role);
    const std::int64_t ld = shape.length + gap;
    call[role] = {offset, ld, shape.count > 1 ? shape.lines * ld + gap : 0};
  }
  return call;
}

Call call_on_smaller(const Call& call, const Problem& smaller) {
  Call result = call;
  by_operation(
      smaller, [](const Gemm&) {},
      [&](const Conv&) { result.placements = dense_call(smaller).placements; });
  return result;
}

std::int64_t end_of(const Tensor& shape, const Placement& place) {
  if (shape.count == 0) return 0;
  return place.offset + (shape.count - 1) * place.stride + (shape.lines - 1) * place.ld +
         shape.length;
}

void validate(const Problem& problem, const Call& call) {
  constexpr std::int64_t max_offset = std::int64_t{1} << 48;
  for (const Role role : tensor_roles) {
    const Tensor shape = tensor(problem, role);
    const Placement& place = call[role];
    if (shape.count == 0) continue;
    const auto refuse = [&](const std::string& reason) {
      throw InputError(fmt::format("{}: {}", name_of(problem, role), reason));
    };
    if (place.offset < 0 || place.offset > max_offset) refuse("the offset is out of range");
    if (place.stride < 0) refuse("the batch stride is negative");
    if (place.ld < shape.length) {
      refuse(fmt::format("the leading dimension {} is less than {}", place.ld, shape.length));
    }
    if (place.ld > max_elements || place.stride > max_elements ||
        end_of(shape, place) - place.offset > max_elements) {
      refuse(fmt::format("it spans more than {} elements", max_elements));
    }
    if (shape.declared.written && matrices_overlap(shape, place)) {
      refuse(fmt::format("with a batch stride of {}, its matrices overlap", place.stride));
    }
  }
}

}  // namespace clsweep
