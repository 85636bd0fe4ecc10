#include "kernels/workarounds.hpp"

#include <gmock/gmock.h>

#include <filesystem>
#include <regex>
#include <set>

#include "kernels/source_text.hpp"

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

// On zink these stay loops, and the arrays that they index stay in memory.
TEST(Unrolling, SkipsOnlyTheListedLoopsOfTheKernels) {
  const std::regex mark(R"(\bUNROLL(_UP_TO)?\b)");
  const std::filesystem::path root = SOURCE_FOLDER "/kernels";
  std::multiset<std::string> skipped;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(root)) {
    const std::string name = entry.path().lexically_relative(root).generic_string();
    if (!name.ends_with(".cl") || name == "common/macros.cl") continue;
    const auto is_in_name = [&](const char* part) { return contains(name, part); };
    // zink runs none of these.
    if (std::ranges::any_of(
            std::array{"cpu/", "vector", "dots/", "direct/", "tensor/", "qmma/", "regroup"},
            is_in_name))
      continue;
    const std::string text = unrolled_by_hand(std::string(kernel_file(name)));
    for (std::sregex_iterator at(text.begin(), text.end(), mark); at != std::sregex_iterator();
         ++at) {
      const std::size_t condition = text.find("; ", at->position()) + 2;
      skipped.insert(entry.path().stem().string() + ": " +
                     text.substr(condition, text.find(';', condition) - condition));
    }
  }
  EXPECT_EQ(skipped, (std::multiset<std::string>{"scale: i < 4", "squares: line < lines",
                                                 "skinny: active > 1"}));
}

}  // namespace
}  // namespace clsweep
