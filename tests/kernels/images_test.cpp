// Operands that are read through images, and the longer steps of the registers core.
#include "kernels/gemm/common/packing.hpp"
#include "tests/kernels/conforming.hpp"

namespace clsweep {
namespace {

namespace packs = gemm::packs;

Device card_under(const std::string& platform, const std::string& name = "NVIDIA H100") {
  return identified({.name = name,
                     .platform = platform,
                     .compute_units = 1,
                     .max_group_size = 1024,
                     .local_memory_bytes = 48 << 10,
                     .global_memory_bytes = 64LL << 30,
                     .max_buffer_bytes = 4LL << 30,
                     .max_image_side = 16384});
}

int default_pack(const std::string& text, const Device& device) {
  const auto offers = offers_for(built_in_families(), parse_problem(text), device);
  const Config& config = offers.front().offer.default_config;
  return config.contains("PACK") ? config.at("PACK") : packs::nothing;
}

TEST(Images, GiveRightProducts) {
  expect_right("tiled", "gemm m=37 n=70 k=45 batch=2 ta=1 bias=1",
               {{"PACK", packs::both_into_images}, {"SPLIT_K", 2}});
  expect_right("tiled", "gemm m=21 n=34 k=50 type=f16 layout=col const=b",
               {{"PACK", packs::a_into_image}});
  expect_right("registers", "gemm m=3 n=41 k=77 batch=3 type=bf16 tb=1 const=a",
               {{"PACK", packs::both_into_images}, {"ITEM_M", 2}, {"SPLIT_K", 3}});
  expect_right("pointwise-tiled", "conv n=2 c=10 h=5 w=7 k=13 r=1 s=1 const=filter",
               {{"PACK", packs::a_into_image}});
}

TEST(Images, AreDefaultsOnlyWhereTheyPay) {
  const std::string large = "gemm m=2048 n=2048 k=2048 const=b";
  EXPECT_EQ(default_pack(large, card_under("clvk")), packs::both_into_images);
  EXPECT_GE(default_pack("gemm m=1 n=4096 k=4096 tb=1 const=b", card_under("clvk")),
            packs::both_into_images);
  EXPECT_GE(default_pack(large, card_under("QUALCOMM Snapdragon(TM)", "QUALCOMM Adreno(TM) 740")),
            packs::both_into_images);
  EXPECT_LT(default_pack(large, card_under("rusticl", "zink")), packs::both_into_images);
}

TEST(Images, KeepWithinTheDevicesLimitsAndTheCallers) {
  const Device device = card_under("clvk");
  for (const char* text : {"gemm m=512 n=512 k=16385", "gemm m=512 n=512 k=4096 batch=5",
                           "gemm m=65537 n=512 k=512", "gemm m=512 n=512 k=512 type=i8"})
    EXPECT_LT(default_pack(text, device), packs::both_into_images) << text;

  const std::string text = "gemm m=65536 n=512 k=8192";
  const Problem problem = parse_problem(text);
  const Config config =
      winner_for(device, text, "tiled", 1, {{"PACK", packs::both_into_images}, {"SPLIT_K", 1}})
          .subject.config;
  Call call = dense_call(problem);
  call.scratch_buffer_limit = 0;
  const auto plan = [&] { return family_named("tiled").plan(problem, call, device, config); };
  EXPECT_EQ(plan().images, (std::vector<ImageShape>{{16384, 8192, 4}, {128, 8192, 4}}));
  call.scratch_limit = plan().image_bytes() - 1;
  EXPECT_THAT(plan, fails_with<Declined>("scratch memory"));
}

TEST(Registers, TakesLongerStepsAlongK) {
  OnDevice on;
  const std::string text = "gemm m=9 n=20 k=112 type=f16 tb=1";
  const Winner whole_runs = winner_for(on.device(), text, "registers", 1, {{"ITEM_K", 16}});
  on.expect_right(dense_case(parse_problem(text), "registers", whole_runs.subject.config));
  expect_right("registers", "gemm m=9 n=21 k=47 ta=1", {{"ITEM_K", 8}, {"SPLIT_K", 2}});
}

}  // namespace
}  // namespace clsweep
