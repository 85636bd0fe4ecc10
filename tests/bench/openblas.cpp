#include <cblas.h>

#include "tests/bench/operands.hpp"

namespace clsweep::bench {
namespace {

Ways prepare(const Gemm& given, const Reference& reference) {
  if (given.type != Type::f32) return {};
  const auto data = std::make_shared<HostOperands>(reference);
  return {data->with([data, view = RowMajor(given)] {
    const Gemm& p = view.problem;
    const auto size = [](std::int64_t value) { return static_cast<blasint>(value); };
    const auto& [a, b, c, bias, scale] = view.call.placements;
    for (std::int64_t i = 0; i < p.batch; ++i) {
      cblas_sgemm(CblasRowMajor, p.a_transposed ? CblasTrans : CblasNoTrans,
                  p.b_transposed ? CblasTrans : CblasNoTrans, size(p.m), size(p.n), size(p.k), 1,
                  (*data)[view.a] + i * a.stride, size(a.ld), (*data)[view.b] + i * b.stride,
                  size(b.ld), 0, (*data)[Role::c] + i * c.stride, size(c.ld));
    }
  })};
}

}  // namespace

Contender openblas_contender() { return {"OpenBLAS", openblas_get_config(), prepare}; }

}  // namespace clsweep::bench
