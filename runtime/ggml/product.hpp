#pragma once

#include <ggml.h>

#include <cstdint>

#include "runtime/ggml/accelerator.hpp"

namespace clsweep::ggml {

// A plan's largest m, which is llama.cpp's usual batch. More rows take several calls.
constexpr std::int64_t plan_rows = 512;

// A stack of matrices on the device, with ggml's two outer dimensions. The numbers count values.
struct Matrices {
  cl_mem buffer;
  std::int64_t ld, stride_2, stride_3;

  // With the tensor's own strides.
  static Matrices like(const ggml_tensor& tensor, cl_mem buffer);
  // With the tensor's shape, and no gaps.
  static Matrices packed(const ggml_tensor& tensor, cl_mem buffer);
};

// A MUL_MAT node in clsweep's terms: C = A times B transposed. A holds activations, and B weights
// or the attention's keys or values. Each matrix of B may serve several of A.
struct Product {
  explicit Product(const ggml_tensor& node) : a(node.src[1]), b(node.src[0]), c(&node) {}

  [[nodiscard]] std::int64_t n() const { return b->ne[1]; }
  [[nodiscard]] std::int64_t k() const { return b->ne[0]; }
  [[nodiscard]] std::int64_t rows() const { return ggml_nrows(a); }
  [[nodiscard]] double flops() const { return 2.0 * rows() * n() * k(); }

  // Whether B is one whole matrix and A's rows follow each other, so that a plan can serve.
  [[nodiscard]] bool is_flat() const;
  [[nodiscard]] bool has_weights() const;
  [[nodiscard]] bool can_run_on(const Accelerator& accelerator) const;
  [[nodiscard]] bool gains_from(const Accelerator& accelerator, bool is_prepared) const;

  // The type of A and C on the device.
  [[nodiscard]] ggml_type type_on(const Accelerator& accelerator) const;
  [[nodiscard]] clsweep_gemm_desc described(const Accelerator& accelerator, std::int64_t m) const;

  // As single calls, for a B that may change.
  void enqueue(const Accelerator& accelerator, cl_command_queue queue, const Matrices& on_a,
               const Matrices& on_b, const Matrices& on_c) const;

  const ggml_tensor* a;
  const ggml_tensor* b;
  const ggml_tensor* c;
};

// Also for a view that ggml has not placed yet.
ggml_backend_buffer* buffer_of(const ggml_tensor& tensor);

}  // namespace clsweep::ggml
