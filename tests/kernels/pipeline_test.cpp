// The matrix units' pipeline, and AMD's and Intel's reads and stores, with units/plain.cl in place
// of the instruction.
#include "kernels/gemm/tensor/pipeline.hpp"

#include "device/matrix_units.hpp"
#include "kernels/conv/families.hpp"
#include "kernels/fingerprint.hpp"
#include "tests/kernels/conforming.hpp"

namespace clsweep {
namespace {

const Device& owner_of(MatrixUnits units) {
  return *std::ranges::find(matrix_sample_devices(), units, matrix_units_of);
}

// The space of NVIDIA's unit, in every type, on the layout of CDNA 3, which suits them all.
const gemm::Core& core_for_every_type() {
  static const gemm::Pipeline core([] {
    auto kind = gemm::in_plain_code(gemm::mfma_kind(), owner_of(MatrixUnits::cdna3));
    kind.unit_for = [own = kind.unit_for](Type, const Device& device) {
      auto unit = std::get<gemm::MatrixUnit>(own(Type::f16, device));
      unit.moves_data = true;
      return unit;
    };
    return kind;
  }());
  return core;
}

void expect_default_right(const std::shared_ptr<const Family>& family, const std::string& text,
                          const Config& changes = {}) {
  OnDevice on({family});
  const Problem problem = parse_problem(text);
  Config config = std::get<Offer>(family->offer(problem, on.device())).default_config;
  for (const auto& [name, value] : changes) config.at(name) = value;
  on.expect_right({problem, padded_call(problem, 16, 16), true, family->name(), config});
}

TEST(Pipeline, MultipliesMatrices) {
  expect_conformance(gemm::gemm_family(core_for_every_type()), 6);
}

TEST(Pipeline, MultipliesWeightsThatWereExpandedFirst) {
  const auto family = gemm::gemm_family(core_for_every_type());
  expect_default_right(family, "gemm m=20 n=37 k=96 batch=2 type=bf16 btype=q4_0 tb=1 const=b");
  expect_default_right(family, "gemm m=20 n=37 k=256 type=f16 btype=q6_k layout=col");
}

TEST(Pipeline, Convolves) {
  expect_conformance(conv::implicit_family(core_for_every_type(), conv::Reading::chunks), 10);
}

struct LaneLayout {
  std::string name;
  MatrixUnits units;
  gemm::UnitKind (*kind)();
};

class Lanes : public testing::TestWithParam<LaneLayout> {
 protected:
  const gemm::Pipeline core_{gemm::in_plain_code(GetParam().kind(), owner_of(GetParam().units))};
};

// Between them, each factor lies both ways, and a warp has several blocks each way.
TEST_P(Lanes, MultiplyEachType) {
  const auto family = gemm::gemm_family(core_);
  const auto warps = [](int rows, int columns, int ahead) {
    return Config{{"WARPS_M", 2},      {"WARPS_N", 2},   {"WARP_M", rows},
                  {"WARP_N", columns}, {"AHEAD", ahead}, {"SPLIT_K", 1}};
  };
  expect_default_right(family, "gemm m=70 n=56 k=104 type=f16 bias=1", warps(32, 16, 0));
  expect_default_right(family, "gemm m=40 n=71 k=104 type=bf16 ta=1 tb=1", warps(16, 32, 1));
  expect_default_right(family, "gemm m=70 n=71 k=208 type=i8 tb=1", warps(32, 32, 0));
}

TEST_P(Lanes, ConformAtRandom) {
  expect_conformance(gemm::gemm_family(core_), 1);
  expect_conformance(conv::implicit_family(core_, conv::Reading::chunks), 1);
}

INSTANTIATE_TEST_SUITE_P(
    Pipeline, Lanes,
    testing::Values(LaneLayout{"rdna3", MatrixUnits::rdna3, gemm::wmma_kind},
                    LaneLayout{"rdna4", MatrixUnits::rdna4, gemm::wmma_kind},
                    LaneLayout{"cdna2", MatrixUnits::cdna2, gemm::mfma_kind},
                    LaneLayout{"cdna3", MatrixUnits::cdna3, gemm::mfma_kind},
                    LaneLayout{"xmx8", MatrixUnits::xmx_8_lanes, gemm::xmx_kind},
                    LaneLayout{"xmx16", MatrixUnits::xmx_16_lanes, gemm::xmx_kind}),
    [](const auto& layout) { return layout.param.name; });

TEST(MatrixUnits, AreKnownByWhatTheDriverReports) {
  const auto units_of = [](const char* platform, const char* name) {
    return matrix_units_of(identified({.name = name, .platform = platform}));
  };
  const char* const amd = "AMD Accelerated Parallel Processing";
  EXPECT_EQ(units_of(amd, "gfx1151"), MatrixUnits::rdna3);
  EXPECT_EQ(units_of(amd, "gfx90a:sramecc+:xnack-"), MatrixUnits::cdna2);
  EXPECT_EQ(units_of(amd, "gfx1030"), MatrixUnits::none);
  EXPECT_EQ(units_of(amd, "gfx90c"), MatrixUnits::none);
  EXPECT_EQ(units_of("rusticl", "gfx1100"), MatrixUnits::none);
  Device meteor_lake = owner_of(MatrixUnits::xmx_8_lanes);
  meteor_lake.extensions.clear();
  EXPECT_EQ(matrix_units_of(meteor_lake), MatrixUnits::none);
}

}  // namespace
}  // namespace clsweep
