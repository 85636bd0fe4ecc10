#pragma once

#include <limits>

#include "kernels/plan.hpp"

namespace clsweep {

// Where a tensor lies in its buffer. All three count elements.
struct Placement {
  std::int64_t offset = 0;
  std::int64_t ld = 0;      // from one line to the next
  std::int64_t stride = 0;  // from one matrix of a batch to the next

  auto operator<=>(const Placement&) const = default;
};

// How a constant operand lies in the copy that calls read in its place.
enum class PreparedAs : std::uint8_t {
  nothing,  // the call passes the operand itself
  given,
  k_major,
  row_contiguous,
  panels,  // see gemm/common/panels.cl
  blocks,  // see gemm/weights/blocks.cl
  regrouped,
  winograd_2,
  winograd_4,
  winograd_vectors_2,
  winograd_vectors_4,
  image  // see gemm/common/images.cl
};

// What a plan needs to know of one call, beyond its problem.
struct Call {
  std::array<Placement, tensor_roles.size()> placements;
  // A buffer over the application's own memory may start anywhere.
  bool buffers_aligned = true;
  bool adds_to_convolution = false;  // its beta is not 0, so the output's old values matter
  bool direct_sums_only = false;     // see Family::sums_directly()
  // Of the scratch buffer and the images together, and of the buffer alone.
  std::int64_t scratch_limit = std::numeric_limits<std::int64_t>::max();
  std::int64_t scratch_buffer_limit = std::numeric_limits<std::int64_t>::max();
  // With a prepared copy, the constant operand's placement is in that.
  PreparedAs prepared = PreparedAs::nothing;
  std::int64_t prepared_bytes = 0;

  Placement& operator[](Role role) { return placements.at(static_cast<std::size_t>(role)); }
  const Placement& operator[](Role role) const {
    return placements.at(static_cast<std::size_t>(role));
  }
  auto operator<=>(const Call&) const = default;
};

// No offsets and no gaps.
Call dense_call(const Problem& problem);

// Every tensor starts at `offset`, and `gap` elements follow each line and each matrix. For
// quantised weights both count blocks.
Call padded_call(const Problem& problem, std::int64_t offset, std::int64_t gap);

// A plan's call on a smaller problem. Matrices stay where they were, and images are dense.
Call call_on_smaller(const Call& call, const Problem& smaller);

// The call, reading the copy that `other` reads.
Call with_copy_of(const Call& other, const Problem& problem, Call call);
bool is_prepared(const Problem& problem, const Call& call, Role role);
// Nothing unless the call reads a prepared copy that is an image.
std::optional<ImageShape> prepared_image(const Problem& problem, const Call& call);
// What the buffer in that role must hold.
std::int64_t buffer_bytes(const Problem& problem, const Call& call, Role role);

// One past the last element that the tensor occupies.
std::int64_t end_of(const Tensor& shape, const Placement& place);
// What a buffer must hold for that.
inline std::int64_t bytes_spanned(const Tensor& shape, const Placement& place) {
  return bytes_of(shape.type, end_of(shape, place));
}

// Throws an InputError that names the tensor at fault.
void validate(const Problem& problem, const Call& call);

}  // namespace clsweep
