#include "kernels/workarounds.hpp"

#include <gmock/gmock.h>

namespace clsweep {
namespace {

using testing::HasSubstr;
using testing::Not;

// scripts/check-drivers runs what comes of this on zink.
TEST(Unrolling, RepeatsNestedLoopsWhoseCountsAreMacros) {
  const std::string text = unrolled_by_hand(
      "UNROLL\nfor (int i = 0; i < ROWS; ++i) {  // a ; and a }\n"
      "  UNROLL_UP_TO(4) for (int j = 0; j < width; ++j) sum(i, j);\n}\nafter();");
  EXPECT_THAT(text, Not(HasSubstr("UNROLL")));
  EXPECT_THAT(text, HasSubstr("if (j < width)  sum(i, j);"));
  EXPECT_THAT(text, testing::EndsWith("LOOP_1\nafter();"));
}

TEST(Unrolling, LeavesOtherLoopsAlone) {
  for (const char* loop : {"UNROLL for (int i = 0; i < count; ++i) f(i);",
                           "UNROLL for (int i = 0; i < 8; i += 4) f(i);",
                           "UNROLL for (int i = 0; i < 8; ++i) { if (f(i)) break; }",
                           "UNROLL for (int i = 0; i < 8; ++i) if (i) f(); else g();",
                           "UNROLL_BY(2) for (int i = 0; i < 8; ++i) f(i);"}) {
    EXPECT_EQ(unrolled_by_hand(loop), loop);
  }
}

}  // namespace
}  // namespace clsweep
