#include "runtime/overlap.hpp"

#include <bitset>

#include "tests/support/fixtures.hpp"

namespace clsweep {
namespace {

TEST(Footprint, AgreesWithMarkingEveryByte) {
  std::minstd_rand engine;
  const auto below = [&](std::int64_t limit) {
    return static_cast<std::int64_t>(engine()) % limit;
  };
  const auto draw = [&] {
    const Tensor shape{below(2) == 0 ? Type::i8 : Type::f16, 1 + below(3), 1 + below(4),
                       1 + below(3)};
    const Placement place{below(12), shape.length + below(4) * 4, below(40)};
    const BufferStart start{.byte = below(8)};
    std::bitset<512> bytes;
    for (std::int64_t line = 0; line < shape.count * shape.lines; ++line) {
      const std::int64_t first =
          place.offset + line / shape.lines * place.stride + line % shape.lines * place.ld;
      for (std::int64_t i = 0; i < shape.length * size_of(shape.type); ++i)
        bytes.set(start.byte + first * size_of(shape.type) + i);
    }
    return std::pair{Footprint(start, shape, place), bytes};
  };
  int apart = 0;
  for (int i = 0; i < 20'000; ++i) {
    const auto [first, first_bytes] = draw();
    const auto [second, second_bytes] = draw();
    ASSERT_EQ(first.overlaps(second), (first_bytes & second_bytes).any()) << i;
    apart += first.overlaps(second) ? 0 : 1;
  }
  EXPECT_THAT(apart, testing::AllOf(testing::Gt(4000), testing::Lt(16'000)));
}

}  // namespace
}  // namespace clsweep
