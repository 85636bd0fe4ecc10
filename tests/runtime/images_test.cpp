// Configs that read their operands through images, in the library.
#include <fmt/core.h>

#include "kernels/gemm/common/packing.hpp"
#include "tests/runtime/application.hpp"

namespace clsweep {
namespace {

class WithImages : public WithLibrary {
 public:
  void store(const std::string& problem, int split = 1) const {
    Store::for_writing(folder / "db")
        .save(winner_for(opencl::describe(pocl_device()), problem, "registers", 1,
                         {{"PACK", gemm::packs::both_into_images}, {"SPLIT_K", split}}));
  }
};

TEST_F(WithImages, CallsOfOtherShapesTakeTurnsAtThemOutOfOrder) {
  const std::array texts{"gemm m=40 n=36 k=21", "gemm m=33 n=35 k=90", "gemm m=34 n=33 k=17"};
  for (const char* text : texts) store(text);
  const auto unordered = application.new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  std::vector<std::unique_ptr<Product>> products;
  for (std::size_t i = 0; i < 3 * texts.size(); ++i) {
    const auto& product = products.emplace_back(
        std::make_unique<Product>(application, texts.at(i % texts.size()), 1));
    library.gemm(unordered.get(), product->desc, product->args);
  }
  for (const auto& product : products) EXPECT_EQ(product->fault(unordered.get()), "");
}

TEST_F(WithImages, APreparedOneServesEverySizeAndTakesNoneOfTheCallersMemory) {
  const auto text = [](int rows) { return fmt::format("gemm m={} n=50 k=96 tb=1 const=b", rows); };
  store(text(40), 2);
  Product largest(application, text(40));
  PlanHandle plan = library.plan(queue, largest.desc);
  EXPECT_THAT(plan.info().config, HasSubstr("PACK=2"));
  EXPECT_EQ(plan.info().prepared_bytes, 1);
  const auto memory = opencl::create_buffer(application.context.get(), 1);
  const auto scratch = opencl::create_buffer(application.context.get(), plan.info().scratch_bytes);
  PrepareArgs weights(largest.args.b);
  weights.memory = memory.get();
  plan.prepare(queue, weights);
  for (const int rows : {40, 1}) {
    Product call(application, text(rows));
    call.args.b = nullptr;
    call.args.m = rows;
    call.args.scratch = scratch.get();
    plan.run(queue, call.args);
    EXPECT_EQ(call.fault(queue), "") << rows;
  }

  largest.args.b = nullptr;
  largest.args.alpha = 0;
  plan.run(queue, largest.args);
  EXPECT_THAT(largest.output(queue), testing::Each(std::byte{0}));
}

TEST_F(WithImages, TheyCountTowardsTheScratchLimit) {
  const std::string text = "gemm m=40 n=36 k=21";
  store(text);
  Product product(application, text);
  EXPECT_THAT(library.plan(queue, product.desc).info().config, HasSubstr("PACK=2"));
  product.desc.scratch_limit = 0;
  EXPECT_THAT(library.plan(queue, product.desc).info().config, testing::Not(HasSubstr("PACK=2")));
}

TEST_F(WithLibrary, TakesHalfSumsOnlyForF16) {
  Product product(application, "gemm m=9 n=20 k=33 type=f16 sum=f16");
  library.gemm(queue, product.desc, product.args);
  EXPECT_EQ(product.fault(queue), "");
  product.desc.type = CLSWEEP_BF16;
  EXPECT_THAT([&] { library.gemm(queue, product.desc, product.args); },
              fails_with<Error>("sum=f16 needs type=f16"));
}

}  // namespace
}  // namespace clsweep
