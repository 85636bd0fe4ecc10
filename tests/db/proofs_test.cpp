#include "db/proofs.hpp"

#include "db/ranking.hpp"
#include "kernels/fingerprint.hpp"
#include "tests/support/fixtures.hpp"

namespace clsweep {
namespace {

TEST(Proofs, AWinnerProvesItsCoreInItsOwnTypeAlone) {
  const std::string product = "gemm m=2048 n=2048 k=2048 type=";
  const std::string layer = "conv n=32 c=128 h=28 w=28 k=128 r=3 s=3 stride=2 layout=nhwc type=";
  const std::array<std::string, 6> cores{"wmma", "wmma", "mfma", "mfma", "xmx", "xmx"};
  for (std::size_t i = 0; i < cores.size(); ++i) {
    const Device& device = matrix_sample_devices().at(i);
    const std::string& core = cores.at(i);
    SCOPED_TRACE(device.name);
    Store store = Store::empty();
    store.merge(device);
    const auto uses_the_unit = [&](const std::string& problem) {
      return rank(store, built_in_families(), device, parse_problem(problem))
          .choices.front()
          .family.ends_with(core);
    };
    Winner winner = winner_for(device, layer + "f16", "implicit-" + core, 1);
    winner.general = false;
    store.save(winner);
    EXPECT_FALSE(uses_the_unit(product + "f16"));

    store.save(winner_for(device, layer + "bf16", "implicit-" + core, 1));
    EXPECT_TRUE(uses_the_unit(product + "bf16"));
    EXPECT_FALSE(uses_the_unit(product + "f16"));
    EXPECT_FALSE(uses_the_unit(product + "i8"));
    EXPECT_FALSE(is_trusted(store, device, family_named(core)));

    for (const char* type : {"f16", "i8"})
      store.save(winner_for(device, std::string("gemm m=99 n=99 k=99 type=") + type, core, 1));
    EXPECT_TRUE(uses_the_unit(product + "i8"));
    EXPECT_TRUE(is_trusted(store, device, family_named("pointwise-" + core)));
  }
}

}  // namespace
}  // namespace clsweep
