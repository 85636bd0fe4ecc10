// The matrix units' pipeline, and the copies that convolution makes for it, on the plain unit.
#include "checking/random_cases.hpp"
#include "device/opencl/discovery.hpp"
#include "kernels/conv/families.hpp"
#include "kernels/gemm/tensor/tensor.hpp"
#include "tests/support/fixtures.hpp"
#include "worker/process/device_session.hpp"

namespace clsweep {
namespace {

void expect_conformance(const std::shared_ptr<const Family>& family, std::uint64_t cases) {
  cl_device_id handle = opencl::all_devices().at(0);
  const Device device = opencl::describe(handle);
  DeviceSession session(handle, {family}, [](Stage, double) {});
  for (std::uint64_t seed = 1; seed <= cases; ++seed) {
    const Case subject = std::get<Case>(conformance_case(*family, device, seed, 80));
    for (const Inputs inputs : {Inputs::integer, Inputs::non_finite}) {
      const Report report = session.serve(
          {.action = Action::check, .subject = subject, .inputs = inputs, .calls = 2});
      EXPECT_TRUE(report.ok()) << to_string(report) << "\n"
                               << to_string(subject) << "\n"
                               << to_string(subject.config);
    }
  }
}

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

TEST(Pipeline, Convolves) {
  expect_conformance(conv::implicit_family(core_with_nvidias_layout(), conv::Reading::chunks), 10);
}

}  // namespace
}  // namespace clsweep
