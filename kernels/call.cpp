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
    const std::int64_t unit = block_of(shape.type).values, ld = shape.length + gap * unit;
    call[role] = {offset * unit, ld, shape.count > 1 ? shape.lines * ld + gap * unit : 0};
  }
  return call;
}

Call call_on_smaller(const Call& call, const Problem& smaller) {
  Call result = call;
  by_operation(
      smaller, [](const Gemm&) {},
      [&](const Conv&) { result.placements = dense_call(smaller).placements; });
  return with_copy_of(call, smaller, result);
}

Call with_copy_of(const Call& other, const Problem& problem, Call call) {
  if (other.prepared == PreparedAs::nothing) return call;
  const Role role = constant_of(problem).value();
  call[role] = other[role];
  call.prepared = other.prepared;
  call.prepared_bytes = other.prepared_bytes;
  return call;
}

bool is_prepared(const Problem& problem, const Call& call, Role role) {
  return call.prepared != PreparedAs::nothing && role == constant_of(problem);
}

std::optional<ImageShape> prepared_image(const Problem& problem, const Call& call) {
  if (call.prepared != PreparedAs::image) return std::nullopt;
  const Role role = constant_of(problem).value();
  const std::int64_t bytes = size_of(tensor(problem, role).type), ld = call[role].ld;
  return ImageShape{ld / 4, call.prepared_bytes / bytes / ld, bytes};
}

std::int64_t buffer_bytes(const Problem& problem, const Call& call, Role role) {
  return is_prepared(problem, call, role) ? call.prepared_bytes
                                          : bytes_spanned(tensor(problem, role), call[role]);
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
    for (const auto& [what, elements] : {std::pair{"offset", place.offset},
                                         {"leading dimension", place.ld},
                                         {"batch stride", place.stride}}) {
      if (elements % block_of(shape.type).values == 0) continue;
      refuse(fmt::format("the {} {} is no multiple of {}, the values in a block of {}", what,
                         elements, block_of(shape.type).values, type_names[shape.type]));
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
