// The matrix units' pipeline, and the copies that convolution makes for it, on the plain unit.
#include "kernels/conv/families.hpp"
#include "kernels/gemm/tensor/tensor.hpp"
#include "tests/kernels/conforming.hpp"

namespace clsweep {
namespace {

const gemm::Core& core_with_nvidias_layout() {
  static const auto core = gemm::pipeline_over(
      gemm::plain_unit("unit", 32, "lane / 4 + i / 2 % 2 * 8", "lane % 4 * 2 + i % 2 + i / 4 * 8"));
  return *core;
}

TEST(Pipeline, MultipliesMatrices) {
  expect_conformance(gemm::gemm_family(core_with_nvidias_layout()), 6);
}

TEST(Pipeline, TakesAnotherLayoutOfLanes) {
  const auto core =
      gemm::pipeline_over(gemm::plain_unit("unit", 64, "lane / 16 * 4 + i", "lane % 16"));
  expect_conformance(gemm::gemm_family(*core), 2);
}

TEST(Pipeline, MultipliesWeightsThatWereExpandedFirst) {
  const auto family = gemm::gemm_family(core_with_nvidias_layout());
  OnDevice on({family});
  for (const char* text : {"gemm m=20 n=37 k=96 batch=2 type=bf16 btype=q4_0 tb=1 const=b",
                           "gemm m=20 n=37 k=256 type=f16 btype=q6_k layout=col"}) {
    const Problem problem = parse_problem(text);
    on.expect_right({problem, padded_call(problem, 3, 1), true, family->name(),
                     std::get<Offer>(family->offer(problem, on.device())).default_config});
  }
}

TEST(Pipeline, Convolves) {
  expect_conformance(conv::implicit_family(core_with_nvidias_layout(), conv::Reading::chunks), 10);
}

}  // namespace
}  // namespace clsweep
