// CLBlast's routines on our kernels. Each throws a Refusal where CLBlast would return an error, and
// an InputError or Declined for a call that CLBlast can still take over.
#pragma once

#include <span>

#include "kernels/family.hpp"
#include "runtime/clblast/codes.hpp"
#include "runtime/library.hpp"

namespace clsweep::drop_in {

Library& library();

struct Refusal : std::exception {
  explicit Refusal(clblast::StatusCode status) : code(status) {}
  clblast::StatusCode code;
};

// The members of a batch before this one are enqueued, and only the others are for CLBlast.
struct Unfinished : Declined {
  Unfinished(const Declined& reason, std::size_t first) : Declined(reason), first_member(first) {}
  std::size_t first_member;
};

struct Target {
  Type type;
  cl_command_queue* queue;
  cl_event* event;
};

struct Shape {
  clblast::Layout layout;
  clblast::Transpose a_transpose;
  clblast::Transpose b_transpose;
  std::size_t m, n, k;
};

struct Operand {
  cl_mem buffer = nullptr;
  std::size_t offset = 0;
  std::size_t ld = 0;
  std::size_t stride = 0;
};
using Operands = std::array<Operand, 3>;

struct Scalars {
  double alpha;
  double beta;

  bool operator==(const Scalars&) const = default;
};

// One product of a batch whose matrices lie anywhere in their buffers.
struct Member {
  std::array<std::size_t, 3> offsets;
  Scalars scalars;
};

struct Axis {
  std::size_t image, filter, pad, stride, dilation;
};

struct Layer {
  clblast::KernelMode mode;
  std::size_t channels;
  Axis y, x;
  std::size_t filters, images;
};

void gemm(const Target& target, const Shape& shape, const Scalars& scalars,
          const Operands& operands, cl_mem temporary);
std::size_t temporary_bytes(const Target& target, const Shape& shape, const Operands& operands);
void gemm_strided(const Target& target, const Shape& shape, const Scalars& scalars,
                  const Operands& operands, std::size_t batch);
void gemm_batched(const Target& target, const Shape& shape, const Operands& operands,
                  std::span<const Member> members);
// The operands are the images, the filters and the result.
void convgemm(const Target& target, const Layer& layer, const Operands& operands);

}  // namespace clsweep::drop_in
