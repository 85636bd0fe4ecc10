#include <cstddef>

#include "db/stored_ranges.hpp"
#include "tests/runtime/application.hpp"

namespace clsweep {
namespace {

class PlanSizes : public WithLibrary {
 public:
  // Its two parts round differently, since one splits K.
  void store_range() const {
    const Device device = opencl::describe(pocl_device());
    Store store = Store::for_writing(folder / "db");
    store.merge(device);
    StoredRange range{device.target, "gemm m=1..40 n=24 k=200", {}, here_and_now()};
    for (const auto& [rows, split] : {std::pair{"1..9", 4}, {"10..40", 1}}) {
      const Subject won =
          winner_for(device, "gemm m=9 n=24 k=200", "registers", 1, {{"SPLIT_K", split}}).subject;
      range.parts.push_back(
          {std::string("gemm n=24 k=200 m=") + rows, won.family, won.family_hash, won.config});
    }
    save_range(store, range);
  }
};

TEST_F(PlanSizes, APlanPicksWhatASingleCallWouldAndKeepsToIt) {
  const Product small(application, "gemm m=7 n=24 k=200");
  const auto result_of = [&](const PlanHandle& plan) {
    GemmArgs args = small.args;
    args.m = 7;
    plan.run(queue, args);
    EXPECT_EQ(small.fault(queue), "");
    return small.output(queue);
  };
  GemmDesc desc(40, 24, 200);
  PlanHandle early = library.plan(queue, desc);
  store_range();
  const auto untuned = result_of(early);

  library.gemm(queue, small.desc, small.args);
  const auto tuned = small.output(queue);
  ASSERT_NE(tuned, untuned);
  EXPECT_EQ(result_of(library.plan(queue, desc)), tuned);
  EXPECT_EQ(result_of(early), untuned);
  early.refresh();
  EXPECT_EQ(result_of(early), tuned);

  EXPECT_EQ(early.info().scratch_bytes, 0);
  desc.min_m = 1;
  EXPECT_GT(library.plan(queue, desc).info().scratch_bytes, 0);
}

TEST_F(PlanSizes, AConvolutionPlanTakesSmallerImages) {
  for (const std::string pass : {"fwd", "bwd-data", "bwd-filter"}) {
    const std::string rest = " c=8 k=8 r=3 s=3 stride=2 pad=1 pass=" + pass;
    const PlanHandle plan =
        library.plan(queue, desc_of(std::get<Conv>(parse_problem("conv n=2 h=20 w=24" + rest))));
    Convolution conv(application, "conv n=1 h=7 w=13" + rest, 3, true);
    conv.args.batch = 1;
    conv.args.h = 7;
    conv.args.w = 13;
    plan.run(queue, conv.args);
    EXPECT_EQ(conv.fault(queue), "") << pass;
    conv.args.w = 25;
    EXPECT_THAT([&] { plan.run(queue, conv.args); }, fails_with<Error>("args.w is 25"));
  }
}

TEST_F(PlanSizes, BadSizesAreNamed) {
  GemmDesc gemm(8, 8, 8);
  gemm.min_k = 9;
  EXPECT_THAT([&] { library.plan(queue, gemm); }, fails_with<Error>("desc.min_k is 9"));
  gemm.min_k = 0;
  gemm.constant = 3;
  EXPECT_THAT([&] { library.plan(queue, gemm); }, fails_with<Error>("desc.constant is 3"));
  Convolution conv(application, "conv n=1 c=4 h=8 w=8 k=4 r=3 s=3");
  conv.args.h = 2;
  EXPECT_THAT([&] { library.conv(queue, conv.desc, conv.args); }, fails_with<Error>("args.h"));
  conv.desc.min_w = 2;
  EXPECT_THAT([&] { library.plan(queue, conv.desc); }, fails_with<Error>("min_w"));
}

TEST_F(PlanSizes, StructsFromBeforeThemAreNotReadPastTheirEnds) {
  Product product(application, "gemm m=8 n=8 k=8");
  product.desc.size = offsetof(clsweep_gemm_desc, constant);
  product.desc.constant = product.desc.min_m = -1;
  library.gemm(queue, product.desc, product.args);
  EXPECT_EQ(product.fault(queue), "");
  Convolution conv(application, "conv n=1 c=4 h=8 w=8 k=4 r=3 s=3");
  conv.desc.size = offsetof(clsweep_conv_desc, constant_filter);
  conv.args.size = offsetof(clsweep_conv_args, h);
  conv.desc.constant_filter = conv.args.h = -1;
  library.conv(queue, conv.desc, conv.args);
  EXPECT_EQ(conv.fault(queue), "");
}

}  // namespace
}  // namespace clsweep
