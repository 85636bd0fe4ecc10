// Sums that are split along K and finished in the same launch.
#include "tests/runtime/application.hpp"

namespace clsweep {
namespace {

class Joining : public WithLibrary {
 public:
  static constexpr const char* long_sum = "gemm m=3 n=70 k=2000";
  Device device = opencl::describe(pocl_device());
  Winner winner = winner_for(device, long_sum, "skinny", 1, {{"SPLIT_K", 4}});

  [[nodiscard]] std::size_t launches_on(const Device& other) const {
    const Problem problem = parse_problem(long_sum);
    return family_named("skinny")
        .plan(problem, dense_call(problem), other, winner.subject.config)
        .launches.size();
  }
};

TEST_F(Joining, TakesOneLaunchOnlyWhereTheDeviceHasAFence) {
  EXPECT_EQ(launches_on(device), 1);
  device.platform = "another";
  EXPECT_EQ(launches_on(device), 2);
}

TEST_F(Joining, CallsThatCouldOverlapGiveTheSameBitsWhateverTheirScratchHolds) {
  constexpr int calls = 12;
  Store::for_writing(folder / "db").save(winner);
  const auto unordered = application.new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  PlanHandle plan = library.plan(unordered.get(), Product(application, long_sum).desc);
  ASSERT_STREQ(plan.info().match, "exact");
  std::vector<std::uint8_t> rubbish(plan.info().scratch_bytes, 0xA5);

  std::vector<Product> products;
  products.reserve(calls);
  for (int i = 0; i < calls; ++i) {
    Product& product = products.emplace_back(application, long_sum);
    product.buffers[Role::scratch] = opencl::create<opencl::Buffer>(
        "scratch", clCreateBuffer, application.context.get(), cl_mem_flags{CL_MEM_COPY_HOST_PTR},
        rubbish.size(), rubbish.data());
    product.args.scratch = product.buffers[Role::scratch].get();
  }
  for (const Product& product : products) plan.run(unordered.get(), product.args);
  EXPECT_EQ(products.front().fault(unordered.get()), "");
  for (const Product& product : products)
    EXPECT_EQ(product.output(unordered.get()), products.front().output(unordered.get()));
}

}  // namespace
}  // namespace clsweep
