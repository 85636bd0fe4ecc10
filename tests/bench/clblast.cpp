#include <clblast_c.h>

#include "os/files.hpp"
#include "tests/bench/operands.hpp"

namespace clsweep::bench {
namespace {

Ways prepare(cl_command_queue queue, const Gemm& given, const Reference& reference) {
  if (given.type != Type::f32) return {};
  const RowMajor view(given);
  const Gemm& p = view.problem;
  const Placement a = view.call[Role::a];
  const Placement b = view.call[Role::b];
  const Placement c = view.call[Role::c];
  const auto ta = p.a_transposed ? CLBlastTransposeYes : CLBlastTransposeNo;
  const auto tb = p.b_transposed ? CLBlastTransposeYes : CLBlastTransposeNo;
  const auto data = std::make_shared<DeviceOperands>(queue, reference);

  // At its best: without this it allocates in every call.
  std::size_t scratch_bytes = 0;
  opencl::check(CLBlastSGemmTempBufferSize(CLBlastLayoutRowMajor, ta, tb, p.m, p.n, p.k, 0, a.ld, 0,
                                           b.ld, 0, c.ld, &queue, &scratch_bytes),
                "CLBlastSGemmTempBufferSize");
  const auto scratch =
      std::make_shared<opencl::Buffer>(opencl::create_buffer(context_of(queue), scratch_bytes));
  return {data->with([=]() mutable {
    const DeviceOperands& x = *data;
    opencl::check(
        p.batch == 1
            ? CLBlastSgemmWithTempBuffer(CLBlastLayoutRowMajor, ta, tb, p.m, p.n, p.k, 1, x[view.a],
                                         0, a.ld, x[view.b], 0, b.ld, 0, x[Role::c], 0, c.ld,
                                         &queue, nullptr, scratch->get())
            : CLBlastSgemmStridedBatched(CLBlastLayoutRowMajor, ta, tb, p.m, p.n, p.k, 1, x[view.a],
                                         0, a.ld, a.stride, x[view.b], 0, b.ld, b.stride, 0,
                                         x[Role::c], 0, c.ld, c.stride, p.batch, &queue, nullptr),
        "CLBlastSgemm");
  })};
}

}  // namespace

Contender clblast_contender(cl_command_queue queue) {
  return {"CLBlast", fs::path(CLBLAST_FILE).filename().string(),
          [queue](const Gemm& problem, const Reference& reference) {
            return prepare(queue, problem, reference);
          }};
}

}  // namespace clsweep::bench
