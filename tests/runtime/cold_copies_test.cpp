#include "worker/process/cold_copies.hpp"

#include "tests/runtime/application.hpp"

namespace clsweep {
namespace {

class ColdTurns : public testing::Test, public Application {
 public:
  static constexpr std::int64_t cache_bytes = 1 << 16;
  static constexpr std::int64_t elements = std::int64_t{32} * 64;

  ColdCopies copies{context.get(), queue.get(), opencl::describe(device), cache_bytes};
};

TEST_F(ColdTurns, ACopyComesAgainOnlyAfterFourCachesOfOthers) {
  std::vector<float> weights(elements, 0.5F);
  const std::size_t bytes = weights.size() * sizeof(float);
  const auto given =
      opencl::create<opencl::Buffer>("buffer", clCreateBuffer, context.get(),
                                     cl_mem_flags{CL_MEM_COPY_HOST_PTR}, bytes, weights.data());
  Bindings bindings;
  bindings[Role::b] = given.get();
  ASSERT_TRUE(copies.fill_for(Role::b, Type::f32, static_cast<std::int64_t>(bytes), bindings));

  const std::int64_t round = 4 * cache_bytes / static_cast<std::int64_t>(bytes);
  for (std::int64_t turn = 0; turn <= round; ++turn) {
    copies.take_turn(bindings);
    const std::int64_t offset = bindings.offsets.at(static_cast<std::size_t>(Role::b));
    EXPECT_EQ(offset, turn % round * elements);
    std::vector<float> read(elements);
    opencl::check(
        clEnqueueReadBuffer(queue.get(), bindings[Role::b], CL_TRUE, offset * sizeof(float), bytes,
                            read.data(), 0, nullptr, nullptr),
        "read");
    EXPECT_EQ(read, weights);
  }
}

TEST_F(ColdTurns, AnOperandThatOverflowsTheCacheNeedsNone) {
  EXPECT_FALSE(copies.fill_for(Role::b, Type::f32, 16 * cache_bytes, {}));
}

}  // namespace
}  // namespace clsweep
