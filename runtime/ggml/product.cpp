#include "runtime/ggml/product.hpp"

#include <ggml-backend.h>

#include <algorithm>
#include <optional>

namespace clsweep::ggml {
namespace {

// Places in a MUL_MAT node's op_params.
enum Parameter : std::uint8_t { precision_of_sums = 0, hint = 1, precision_of_a = 3 };

std::optional<clsweep_weights> weights_type(ggml_type type) {
  switch (type) {
    case GGML_TYPE_F32:
      return CLSWEEP_B_AS_A;
    case GGML_TYPE_F16:
      return CLSWEEP_B_F16;
    case GGML_TYPE_BF16:
      return CLSWEEP_B_BF16;
    case GGML_TYPE_Q8_0:
      return CLSWEEP_B_Q8_0;
    case GGML_TYPE_Q5_0:
      return CLSWEEP_B_Q5_0;
    case GGML_TYPE_Q4_0:
      return CLSWEEP_B_Q4_0;
    case GGML_TYPE_Q6_K:
      return CLSWEEP_B_Q6_K;
    case GGML_TYPE_Q4_K:
      return CLSWEEP_B_Q4_K;
    default:
      return std::nullopt;
  }
}

clsweep_type library_type(ggml_type type) {
  if (type == GGML_TYPE_F16) return CLSWEEP_F16;
  return type == GGML_TYPE_BF16 ? CLSWEEP_BF16 : CLSWEEP_F32;
}

// Each row is in one piece, shares nothing with the next, and starts at a whole block.
bool has_plain_rows(const ggml_tensor& tensor) {
  const std::size_t block = ggml_type_size(tensor.type);
  return tensor.nb[0] == block && tensor.nb[1] >= ggml_row_size(tensor.type, tensor.ne[0]) &&
         std::ranges::all_of(tensor.nb, [&](std::size_t stride) { return stride % block == 0; });
}

}  // namespace

Matrices Matrices::like(const ggml_tensor& tensor, cl_mem buffer) {
  const auto stride = [&](int dimension) -> std::int64_t {
    return tensor.nb[dimension] / ggml_type_size(tensor.type) * ggml_blck_size(tensor.type);
  };
  return {buffer, stride(1), stride(2), stride(3)};
}

Matrices Matrices::packed(const ggml_tensor& tensor, cl_mem buffer) {
  const std::int64_t matrix = tensor.ne[0] * tensor.ne[1];
  return {buffer, tensor.ne[0], matrix, matrix * tensor.ne[2]};
}

ggml_backend_buffer* buffer_of(const ggml_tensor& tensor) {
  return tensor.view_src == nullptr ? tensor.buffer : tensor.view_src->buffer;
}

bool Product::is_flat() const {
  return ggml_is_matrix(b) && ggml_is_contiguous(b) && ggml_is_contiguous(a);
}

bool Product::has_weights() const {
  auto* buffer = buffer_of(*b);
  return buffer != nullptr &&
         ggml_backend_buffer_get_usage(buffer) == GGML_BACKEND_BUFFER_USAGE_WEIGHTS;
}

bool Product::can_run_on(const Accelerator& accelerator) const {
  if (!weights_type(b->type) || a->type != GGML_TYPE_F32 || c->type != GGML_TYPE_F32) return false;
  if (ggml_is_empty(a) || ggml_is_empty(b)) return false;
  if (!has_plain_rows(*a) || !has_plain_rows(*b) || !ggml_is_contiguous(c)) return false;
  const std::int32_t asked = c->op_params[precision_of_a];
  if (asked == GGML_PREC_F32 && type_on(accelerator) != GGML_TYPE_F32) return false;
  return std::max({ggml_nbytes(a), ggml_nbytes(b), ggml_nbytes(c)}) <= accelerator.largest_buffer;
}

bool Product::gains_from(const Accelerator& accelerator, bool is_prepared) const {
  // A hand-over takes about 50 microseconds. In that time a CPU reads or computes this much.
  constexpr std::size_t least_bytes = 2 << 20;
  constexpr double least_flops = 2e7;
  // With fewer, a product waits for memory, and with fewer terms for its results.
  constexpr std::int64_t many_rows = 32, many_terms = 64;
  // Results that must wait in pinned memory, all at once.
  constexpr std::size_t most_staged_bytes = 256 << 20;

  if (c->op_params[hint] != 0) return false;  // The CPU back end knows a shorter way.
  if (is_prepared && !accelerator.shares_memory)
    return ggml_nbytes(b) >= least_bytes || flops() >= least_flops;
  if (!is_prepared && !accelerator.is_cpu && ggml_nbytes(c) > most_staged_bytes) return false;
  return (is_prepared ? rows() : a->ne[1]) >= many_rows && k() >= many_terms &&
         flops() >= least_flops;
}

// 16 bits halve what crosses the bus, and bring in the matrix units.
ggml_type Product::type_on(const Accelerator& accelerator) const {
  // Attention's scores may be large and yet close together.
  const bool needs_digits = !has_weights() && c->op_params[precision_of_sums] == GGML_PREC_F32;
  if (accelerator.is_cpu || needs_digits) return GGML_TYPE_F32;
  return ggml_is_quantized(b->type) ? GGML_TYPE_F16 : b->type;
}

clsweep_gemm_desc Product::described(const Accelerator& accelerator, std::int64_t m) const {
  const ggml_type type = type_on(accelerator);
  clsweep_gemm_desc desc;
  clsweep_gemm_desc_init(&desc, m, n(), k());
  desc.transpose_b = 1;
  desc.type = library_type(type);
  desc.b_type = b->type == type ? CLSWEEP_B_AS_A : weights_type(b->type).value();
  return desc;
}

void Product::enqueue(const Accelerator& accelerator, cl_command_queue queue, const Matrices& on_a,
                      const Matrices& on_b, const Matrices& on_c) const {
  const std::int64_t sharing_2 = a->ne[2] / b->ne[2], sharing_3 = a->ne[3] / b->ne[3];
  clsweep_gemm_desc desc = described(accelerator, a->ne[1]);
  desc.batch = b->ne[2];
  desc.lda = on_a.ld;
  desc.ldb = on_b.ld;
  desc.ldc = on_c.ld;
  desc.stride_a = on_a.stride_2 * sharing_2;
  desc.stride_b = on_b.stride_2;
  desc.stride_c = on_c.stride_2 * sharing_2;
  // The matrices that share one of B are one tall matrix, if there are no gaps between them.
  const bool is_tall = on_a.stride_2 == on_a.ld * desc.m;
  if (is_tall) desc.m *= sharing_2;
  clsweep_gemm_args args;
  clsweep_gemm_args_init(&args, on_a.buffer, on_b.buffer, on_c.buffer);
  for (std::int64_t outer = 0; outer < a->ne[3]; ++outer) {
    for (std::int64_t sharer = 0; sharer < (is_tall ? 1 : sharing_2); ++sharer) {
      args.offset_a = outer * on_a.stride_3 + sharer * on_a.stride_2;
      args.offset_b = outer / sharing_3 * on_b.stride_3;
      args.offset_c = outer * on_c.stride_3 + sharer * on_c.stride_2;
      require_ok(clsweep_gemm(nullptr, queue, &desc, &args));
    }
  }
}

}  // namespace clsweep::ggml
