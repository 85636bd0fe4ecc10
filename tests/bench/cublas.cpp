#include <cublasLt.h>

#include "checking/numbers.hpp"
#include "tests/bench/cuda.hpp"

namespace clsweep::bench {
namespace {

constexpr int algorithms_tried = 16;

cudaDataType data_type(Type type) {
  return std::array{CUDA_R_32F, CUDA_R_64F, CUDA_R_16F, CUDA_R_16BF,
                    CUDA_R_32F, CUDA_R_8I,  CUDA_R_32I}
      .at(static_cast<std::size_t>(type));
}

cublasComputeType_t compute_type(Type type) {
  if (type == Type::f64) return CUBLAS_COMPUTE_64F;
  if (type == Type::i8) return CUBLAS_COMPUTE_32I;
  return type == Type::tf32 ? CUBLAS_COMPUTE_32F_FAST_TF32 : CUBLAS_COMPUTE_32F;
}

auto layout_of(const Tensor& shape) {
  auto layout = made(cublasLtMatrixLayoutCreate, cublasLtMatrixLayoutDestroy, data_type(shape.type),
                     shape.length, shape.lines, shape.length);
  const auto count = static_cast<std::int32_t>(shape.count);
  const std::int64_t stride = shape.lines * shape.length;
  check(cublasLtMatrixLayoutSetAttribute(layout.get(), CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, &count,
                                         sizeof count));
  check(cublasLtMatrixLayoutSetAttribute(layout.get(), CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET,
                                         &stride, sizeof stride));
  return layout;
}

auto preference_for(Type type, std::size_t workspace_bytes) {
  auto preference = made(cublasLtMatmulPreferenceCreate, cublasLtMatmulPreferenceDestroy);
  check(cublasLtMatmulPreferenceSetAttribute(preference.get(),
                                             CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES,
                                             &workspace_bytes, sizeof workspace_bytes));
  // Split sums of narrow types must be added up in f32, as ours are.
  if (const std::uint32_t schemes = CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE; size_of(type) == 2) {
    check(cublasLtMatmulPreferenceSetAttribute(
        preference.get(), CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK, &schemes, sizeof schemes));
  }
  return preference;
}

// cuBLAS is column-major, so it is given B and A, in that order.
Ways prepare(const Gemm& given, const Reference& reference) {
  if (given.out != IntegerOutput::i32 || given.weights != Weights::none) return {};
  const RowMajor view(given);
  const Gemm& p = view.problem;
  const auto handle = made(cublasLtCreate, cublasLtDestroy);
  const auto desc = made(cublasLtMatmulDescCreate, cublasLtMatmulDescDestroy, compute_type(p.type),
                         data_type(sum_type(p.type)));
  for (const auto& [name, transposed] : {std::pair{CUBLASLT_MATMUL_DESC_TRANSA, p.b_transposed},
                                         {CUBLASLT_MATMUL_DESC_TRANSB, p.a_transposed}}) {
    const cublasOperation_t operation = transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
    check(cublasLtMatmulDescSetAttribute(desc.get(), name, &operation, sizeof operation));
  }
  const CudaBuffer a(reference.contents(view.a));
  const CudaBuffer b(reference.contents(view.b));
  const CudaBuffer c(reference.contents(Role::c));
  const CudaBuffer workspace(64 << 20);
  const auto a_layout = layout_of(tensor(p, Role::a));
  const auto b_layout = layout_of(tensor(p, Role::b));
  const auto c_layout = layout_of(tensor(p, Role::c));
  double one = 0;  // in whichever type
  encode(sum_type(p.type), 1, reinterpret_cast<std::byte*>(&one));

  std::vector<cublasLtMatmulHeuristicResult_t> proposals(algorithms_tried);
  int count = 0;
  cublasLtMatmulAlgoGetHeuristic(
      handle.get(), desc.get(), b_layout.get(), a_layout.get(), c_layout.get(), c_layout.get(),
      preference_for(p.type, workspace.bytes()).get(), algorithms_tried, proposals.data(), &count);
  Ways ways;
  for (const auto& proposal : std::span(proposals).first(count)) {
    ways.push_back(on_cuda(
        [=] {
          const double zero = 0;
          check(cublasLtMatmul(handle.get(), desc.get(), &one, b.get(), b_layout.get(), a.get(),
                               a_layout.get(), &zero, c.get(), c_layout.get(), c.get(),
                               c_layout.get(), &proposal.algo, workspace.get(), workspace.bytes(),
                               nullptr));
        },
        c));
  }
  return ways;
}

}  // namespace

Contender cublas_contender() {
  return {"cuBLAS", std::to_string(cublasLtGetVersion()), prepare, nullptr};
}

}  // namespace clsweep::bench
