#include "worker/process/cold_copies.hpp"

#include "kernels/notation.hpp"
#include "tests/runtime/application.hpp"

namespace clsweep {
namespace {

class ColdTurns : public testing::Test, public Application {
 public:
  static constexpr std::int64_t cache_bytes = 1 << 16;
  static constexpr std::int64_t elements = std::int64_t{32} * 64;

  ColdCopies copies{context.get(), queue.get(), opencl::describe(device), cache_bytes};

  bool fill_for(std::int64_t bytes, const Bindings& bindings) {
    const Preparation preparation{
        .call = {.prepared = PreparedAs::k_major, .prepared_bytes = bytes}, .type = Type::f32};
    return copies.fill_for(parse_problem("gemm m=1 n=32 k=64 const=b"), preparation, bindings);
  }
};

TEST_F(ColdTurns, ACopyComesAgainOnlyAfterFourCachesOfOthers) {
  std::vector<float> weights(elements, 0.5F);
  const std::size_t bytes = weights.size() * sizeof(float);
  const auto given =
      opencl::create<opencl::Buffer>("buffer", clCreateBuffer, context.get(),
                                     cl_mem_flags{CL_MEM_COPY_HOST_PTR}, bytes, weights.data());
  Bindings bindings;
  bindings[Role::b] = given.get();
  ASSERT_TRUE(fill_for(static_cast<std::int64_t>(bytes), bindings));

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
  EXPECT_FALSE(fill_for(16 * cache_bytes, {}));
}

}  // namespace
}  // namespace clsweep
