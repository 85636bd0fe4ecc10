#include "kernels/conv/implicit/windows.hpp"

#include "tests/support/fixtures.hpp"

namespace clsweep::conv {
namespace {

// The element's index, as windows.cl finds it, or -1 in the padding.
std::int64_t index_through(const Window& window, std::int64_t row, std::int64_t column) {
  Spot spot = window.origin;
  for (auto [axis, left] : {std::pair{&window.rows, row}, {&window.columns, column}}) {
    for (const auto& [radix, step] : *axis) {
      const std::int64_t turns = left % radix;
      spot = {spot.offset + turns * step.offset, spot.y + turns * step.y, spot.x + turns * step.x};
      left /= radix;
    }
  }
  const bool inside = spot.y >= 0 && spot.y < window.height && spot.x >= 0 && spot.x < window.width;
  return !window.bounded || inside ? spot.offset : -1;
}

using Term = std::array<std::int64_t, 3>;  // indexes, by Part

std::multiset<Term> terms_by_definition(const Conv& p) {
  std::multiset<Term> terms;
  for (std::int64_t result = 0; result < p.y.result() * p.x.result(); ++result) {
    for (std::int64_t tap = 0; tap < p.y.filter * p.x.filter; ++tap) {
      const std::int64_t y = result / p.x.result() * p.y.stride + tap / p.x.filter - p.y.pad_before;
      const std::int64_t x = result % p.x.result() * p.x.stride + tap % p.x.filter - p.x.pad_before;
      if (y >= 0 && y < p.y.image && x >= 0 && x < p.x.image)
        terms.insert({y * p.x.image + x, tap, result});
    }
  }
  return terms;
}

// Those with padding for a gradient are left out, but not those with padding for a tap.
std::multiset<Term> terms_of_products(const Conv& problem) {
  std::multiset<Term> terms;
  std::vector<int> scalings(problem.y.image * problem.x.image, covers_output(problem) ? 0 : 1);
  for (const ImplicitProduct& view : as_products(problem, UnevenTaps::apart, as_given(problem))) {
    for (std::int64_t cell = 0; cell < view.product.m * view.product.n; ++cell) {
      const auto [row, column] = std::div(cell, view.product.n);
      Term term{index_through(view.c, row, column)};
      if (term[0] < 0) continue;
      EXPECT_EQ(scalings.at(term[0]), view.adds_to_output ? 1 : 0);
      scalings.at(term[0]) = 1;
      for (std::int64_t k = 0; k < view.product.k; ++k) {
        term.at(static_cast<std::size_t>(view.a.part)) = index_through(view.a, row, k);
        term.at(static_cast<std::size_t>(view.b.part)) = index_through(view.b, column, k);
        if (term[2] >= 0) terms.insert(term);
      }
    }
  }
  EXPECT_THAT(scalings, testing::Each(1));
  return terms;
}

TEST(Windows, BackwardDataHasEachTermOnceAndNoOther) {
  std::minstd_rand engine;
  const auto below = [&](std::int64_t limit) {
    return static_cast<std::int64_t>(engine()) % limit;
  };
  for (int draw = 0; draw < 1000; ++draw) {
    Conv problem{.type = below(2) == 0 ? Type::f32 : Type::f16,
                 .layout = static_cast<ImageLayout>(below(2)),
                 .pass = Pass::backward_data};
    for (Direction* d : {&problem.y, &problem.x}) {
      *d = {.image = 1 + below(9),
            .filter = 1 + below(5),
            .stride = 1 + below(4),
            .pad_before = below(6)};
      d->pad_after = std::max(below(3), d->filter - d->image - d->pad_before);
    }
    SCOPED_TRACE(to_string(Problem(problem)));
    ASSERT_EQ(terms_of_products(problem), terms_by_definition(problem));
  }
}

TEST(Windows, UnevenTapsTakeOneProductUnlessTheCallAdds) {
  const Problem problem =
      parse_problem("conv n=8 c=64 h=28 w=28 k=64 r=3 s=3 stride=2 pad=1 pass=bwd-data");
  const auto kernels = [&](bool adds) {
    Call call = dense_call(problem);
    call.adds_to_convolution = adds;
    const Config config =
        winner_for(gpu(), to_string(problem), "implicit-tiled", 1, {{"SPLIT_K", 1}}).subject.config;
    std::vector<std::string> names;
    for (const Launch& launch :
         family_named("implicit-tiled").plan(problem, call, gpu(), config).launches)
      names.push_back(launch.kernel);
    return names;
  };
  EXPECT_THAT(kernels(false), testing::ElementsAre("tiled", "mend_nans"));
  EXPECT_THAT(kernels(true), testing::ElementsAre("tiled", "tiled", "tiled", "tiled"));
}

}  // namespace
}  // namespace clsweep::conv
