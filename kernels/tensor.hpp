#pragma once

#include "kernels/types.hpp"

namespace clsweep {

inline constexpr std::int64_t max_elements = 2'147'483'647;

// Sizes, or offsets, that differ by a multiple of this are aligned alike and run the same programs.
inline constexpr std::int64_t alignment_period = 16;

// The buffers that a launch can name: two inputs, the output, what its sums get, and scratch
// memory.
enum class Role : std::uint8_t { a, b, c, bias, scale, scratch };
inline constexpr Names<Role, 6> role_names{
    {"A", "B", "C", "the bias", "the scale", "the scratch buffer"}};
inline constexpr std::array tensor_roles{Role::a, Role::b, Role::c, Role::bias, Role::scale};

// How an operation declares one of its tensors.
struct Declaration {
  std::string_view key;   // in family files
  std::string_view name;  // in messages
  bool written = false;
  bool strided = false;   // it takes a leading dimension and a batch stride
  bool constant = false;  // by the key const
};

// A tensor as it is stored: `count` matrices, each of `lines` contiguous runs of `length` elements.
// An absent bias or scale has a count of 0.
struct Tensor {
  Type type;
  std::int64_t count;
  std::int64_t lines;
  std::int64_t length;
  Declaration declared;

  // In floating point, since it may not fit an integer.
  [[nodiscard]] double elements() const {
    return static_cast<double>(count) * static_cast<double>(lines) * static_cast<double>(length);
  }
  [[nodiscard]] double bytes() const {
    const Block block = block_of(type);
    return elements() * static_cast<double>(block.bytes) / static_cast<double>(block.values);
  }
};

// These throw an InputError that names the key or the tensor.
void require_at_least(std::string_view key, std::int64_t value, std::int64_t least);
void require_indexable(std::string_view name, double elements);

// A problem on which a winner is checked before it is lent to others.
template <typename Op>
struct Awkward {
  Op problem;
  bool aligned;
};

}  // namespace clsweep
