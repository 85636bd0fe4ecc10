#include <cublasLt.h>
#include <cuda_runtime_api.h>

#include <map>

#include "tests/bench/contender.hpp"
#include "tuner/checking/numbers.hpp"

namespace clsweep::bench {
namespace {

constexpr std::size_t workspace_bytes = 64 << 20;
constexpr int algorithms_tried = 16;

void check(int status) {
  if (status != 0) throw std::runtime_error("a CUDA call returned " + std::to_string(status));
}

cudaDataType data_type(Type type) {
  return std::array{CUDA_R_32F, CUDA_R_64F, CUDA_R_16F, CUDA_R_16BF, CUDA_R_32F, CUDA_R_8I, CUDA_R_32I}.at(
      static_cast<std::size_t>(type));
}

cublasComputeType_t compute_type(Type type) {
  if (type == Type::f64) return CUBLAS_COMPUTE_64F;
  if (type == Type::i8) return CUBLAS_COMPUTE_32I;
  return type == Type::tf32 ? CUBLAS_COMPUTE_32F_FAST_TF32 : CUBLAS_COMPUTE_32F;
}

// cuBLAS is column-major, so it is given B and A, in that order.
class Matmul {
 public:
  Matmul(const Problem& given, const Reference& reference) {
    const RowMajor view(given);
    const Problem& p = view.problem;
    check(cublasLtCreate(&handle_));
    check(cublasLtMatmulDescCreate(&desc_, compute_type(p.type), data_type(sum_type(p.type))));
    for (const auto& [name, transposed] : {std::pair{CUBLASLT_MATMUL_DESC_TRANSA, p.b_transposed},
                                           {CUBLASLT_MATMUL_DESC_TRANSB, p.a_transposed}}) {
      const cublasOperation_t operation = transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
      check(cublasLtMatmulDescSetAttribute(desc_, name, &operation, sizeof operation));
    }
    upload(a_, p, Role::a, reference.contents(view.a));
    upload(b_, p, Role::b, reference.contents(view.b));
    upload(c_, p, Role::c, reference.contents(Role::c));
    check(cudaMalloc(&workspace_, workspace_bytes));
    encode(sum_type(p.type), 1, alpha_.data());
  }
  Matmul(const Matmul&) = delete;
  Matmul& operator=(const Matmul&) = delete;
  ~Matmul() {
    for (const Matrix& matrix : {a_, b_, c_}) {
      cudaFree(matrix.data);
      cublasLtMatrixLayoutDestroy(matrix.layout);
    }
    cudaFree(workspace_);
    cublasLtMatmulDescDestroy(desc_);
    cublasLtDestroy(handle_);
  }

  [[nodiscard]] std::vector<cublasLtMatmulHeuristicResult_t> algorithms() const {
    cublasLtMatmulPreference_t preference = nullptr;
    check(cublasLtMatmulPreferenceCreate(&preference));
    check(cublasLtMatmulPreferenceSetAttribute(preference, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES,
                                               &workspace_bytes, sizeof workspace_bytes));
    // Split sums must be added up in the compute type, as ours are.
    const std::uint32_t schemes = CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE;
    if (a_.narrow) {
      check(cublasLtMatmulPreferenceSetAttribute(preference, CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK,
                                                 &schemes, sizeof schemes));
    }
    std::vector<cublasLtMatmulHeuristicResult_t> found(algorithms_tried);
    int count = 0;
    cublasLtMatmulAlgoGetHeuristic(handle_, desc_, b_.layout, a_.layout, c_.layout, c_.layout, preference,
                                   algorithms_tried, found.data(), &count);
    cublasLtMatmulPreferenceDestroy(preference);
    found.resize(count);
    return found;
  }

  void run(const cublasLtMatmulAlgo_t& algorithm) const {
    const double zero = 0;  // in any type
    check(cublasLtMatmul(handle_, desc_, alpha_.data(), b_.data, b_.layout, a_.data, a_.layout, &zero, c_.data,
                         c_.layout, c_.data, c_.layout, &algorithm, workspace_, workspace_bytes, nullptr));
  }

  [[nodiscard]] std::vector<std::byte> output() const {
    std::vector<std::byte> bytes(c_.bytes);
    check(cudaMemcpy(bytes.data(), c_.data, bytes.size(), cudaMemcpyDeviceToHost));
    return bytes;
  }

 private:
  struct Matrix {
    void* data = nullptr;
    std::size_t bytes = 0;
    bool narrow = false;
    cublasLtMatrixLayout_t layout = nullptr;
  };

  static void upload(Matrix& matrix, const Problem& problem, Role role, const std::vector<std::byte>& bytes) {
    const Tensor shape = tensor(problem, role);
    const auto count = static_cast<std::int32_t>(shape.count);
    const std::int64_t stride = shape.lines * shape.length;
    matrix.bytes = bytes.size();
    matrix.narrow = size_of(shape.type) == 2;
    check(cudaMalloc(&matrix.data, bytes.size()));
    check(cudaMemcpy(matrix.data, bytes.data(), bytes.size(), cudaMemcpyHostToDevice));
    check(cublasLtMatrixLayoutCreate(&matrix.layout, data_type(shape.type), shape.length, shape.lines, shape.length));
    check(cublasLtMatrixLayoutSetAttribute(matrix.layout, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, &count, sizeof count));
    check(cublasLtMatrixLayoutSetAttribute(matrix.layout, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, &stride, sizeof stride));
  }

  cublasLtHandle_t handle_ = nullptr;
  cublasLtMatmulDesc_t desc_ = nullptr;
  Matrix a_;
  Matrix b_;
  Matrix c_;
  void* workspace_ = nullptr;
  alignas(double) std::array<std::byte, sizeof(double)> alpha_{};
};

// The fastest of the algorithms that cuBLASLt proposes.
std::optional<Prepared> prepare(const Problem& problem, const Reference& reference) {
  if (problem.i8_output) return std::nullopt;
  const auto matmul = std::make_shared<Matmul>(problem, reference);
  std::map<double, Prepared> by_time;
  for (const auto& proposal : matmul->algorithms()) {
    const Prepared prepared{[matmul, proposal] { matmul->run(proposal.algo); },
                            [] { check(cudaDeviceSynchronize()); }, [matmul] { return matmul->output(); }};
    microseconds_per_call(prepared, 1);
    const auto calls = static_cast<std::int64_t>(2000 / microseconds_per_call(prepared, 1)) + 1;
    by_time[std::min(microseconds_per_call(prepared, calls), microseconds_per_call(prepared, calls))] = prepared;
  }
  if (by_time.empty()) return std::nullopt;
  return by_time.begin()->second;
}

}  // namespace

Contender cublas_contender() { return {"cuBLAS", std::to_string(cublasLtGetVersion()), prepare}; }

}  // namespace clsweep::bench
