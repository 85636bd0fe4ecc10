#include "checking/numbers.hpp"
#include "checking/random_cases.hpp"
#include "tests/support/fixtures.hpp"
#include "worker/conformance.hpp"

namespace clsweep {
namespace {

// What a kernel would find in each buffer.
std::map<Role, std::vector<double>> values_of(const Problem& problem, const Reference& reference) {
  std::map<Role, std::vector<double>> values;
  for (const Role role : tensor_roles) {
    const auto bytes = reference.contents(role);
    const Block block = block_of(tensor(problem, role).type);
    values[role].resize(bytes.size() / block.bytes * block.values);
    decode(tensor(problem, role).type, bytes.data(), values[role]);
  }
  return values;
}

double activated(Activation activation, double v) {
  const std::array all{v,
                       std::max(v, 0.0),
                       std::clamp(v, 0.0, 6.0),
                       std::tanh(v),
                       1 / (1 + std::exp(-v)),
                       v * std::erfc(-v / std::sqrt(2)) / 2,
                       v / (1 + std::exp(-v)),
                       v / (1 + std::exp(-1.5957691216057307 * (v + 0.044715 * std::pow(v, 3)))),
                       std::max(v, v * Reference::slope),
                       v <= -3  ? 0
                       : v >= 3 ? v
                                : v * (v + 3) / 6,
                       v * std::tanh(std::log(1 + std::exp(v)))};
  if (activation >= Activation::gelu && activation != Activation::leaky_relu && v < -1e300)
    return 0;
  return all.at(static_cast<std::size_t>(activation));
}

// The product by its definition, over the first `depth` terms.
std::vector<std::byte> computed(const Case& subject, const Reference& reference,
                                std::int64_t depth) {
  const auto& p = std::get<Gemm>(subject.problem);
  auto values = values_of(p, reference);
  const auto at = [&](Role role, std::int64_t matrix, std::int64_t row, std::int64_t column,
                      bool transposed) {
    if (transposed != (p.layout == Layout::column)) std::swap(row, column);
    const Placement& place = subject.call[role];
    return place.offset + matrix * place.stride + row * place.ld + column;
  };
  const Type type = tensor(p, Role::c).type;
  auto output = reference.contents(Role::c);
  for (std::int64_t cell = 0; cell < p.batch * p.m * p.n; ++cell) {
    const std::int64_t matrix = cell / p.n / p.m;
    const std::int64_t i = cell / p.n % p.m;
    const std::int64_t j = cell % p.n;
    double sum = 0;
    for (std::int64_t x = 0; x < depth; ++x) {
      sum += values[Role::a][at(Role::a, matrix, i, x, p.a_transposed)] *
             values[Role::b][at(Role::b, matrix, x, j, p.b_transposed)];
    }
    const std::int64_t position = at(Role::c, matrix, i, j, false);
    if (p.scale != Bias::none)
      sum *= values[Role::scale]
                   [subject.call[Role::scale].offset + (p.scale == Bias::per_row ? i : j)];
    double v = reference.alpha() * sum +
               (subject.accumulates ? reference.beta() * values[Role::c][position] : 0);
    if (p.bias != Bias::none)
      v += values[Role::bias][subject.call[Role::bias].offset + (p.bias == Bias::per_row ? i : j)];
    encode(type, activated(p.activation, v), &output[position * size_of(type)]);
  }
  return output;
}

// The convolution by its definition, less the term with the number `dropped`. It shares no index
// arithmetic with the product.
std::vector<std::byte> convolved(const Case& subject, const Reference& reference,
                                 std::int64_t dropped = -1) {
  const auto& p = std::get<Conv>(subject.problem);
  auto values = values_of(p, reference);
  const double* a = &values[Role::a][subject.call[Role::a].offset];
  const double* b = &values[Role::b][subject.call[Role::b].offset];
  const auto results_along = [](const Direction& d) {
    return (d.image + d.pad_before + d.pad_after - (d.filter - 1) * d.dilation - 1) / d.stride + 1;
  };
  const std::int64_t height = results_along(p.y);
  const std::int64_t width = results_along(p.x);
  const std::int64_t taps = p.y.filter * p.x.filter;
  const std::int64_t inputs = p.c / p.groups;
  const bool nchw = p.layout == ImageLayout::nchw;
  const auto at = [nchw](auto outer, auto channel, auto channels, auto pixel, auto pixels) {
    return outer * channels * pixels +
           (nchw ? channel * pixels + pixel : pixel * channels + channel);
  };
  std::vector<double> sums(values[Role::c].size() - subject.call[Role::c].offset);
  for (std::int64_t cell = 0, term = 0; cell < p.n * p.k * height * width; ++cell) {
    const auto [plane, pixel] = std::div(cell, height * width);
    const auto [n, k] = std::div(plane, p.k);
    const auto result = at(n, k, p.k, pixel, height * width);
    for (std::int64_t tap = 0; tap < taps; ++tap) {
      const auto y = pixel / width * p.y.stride + tap / p.x.filter * p.y.dilation - p.y.pad_before;
      const auto x = pixel % width * p.x.stride + tap % p.x.filter * p.x.dilation - p.x.pad_before;
      if (y < 0 || y >= p.y.image || x < 0 || x >= p.x.image) continue;
      for (std::int64_t c = 0; c < inputs; ++c) {
        if (term++ == dropped) continue;
        const auto image =
            at(n, k / (p.k / p.groups) * inputs + c, p.c, y * p.x.image + x, p.y.image * p.x.image);
        const auto filter = at(k, c, inputs, tap, taps);
        if (p.pass == Pass::forward) sums[result] += a[image] * b[filter];
        if (p.pass == Pass::backward_data) sums[image] += a[result] * b[filter];
        if (p.pass == Pass::backward_filter) sums[filter] += a[result] * b[image];
      }
    }
  }
  auto output = reference.contents(Role::c);
  const Extent written = sizes_of(p, part_in(p, Role::c));
  for (std::int64_t i = 0; i < std::ssize(sums); ++i) {
    const std::int64_t position = subject.call[Role::c].offset + i;
    const std::int64_t k = (nchw ? i / written.y / written.x : i) % written.channel;
    const double v = reference.alpha() * sums[i] +
                     (subject.accumulates ? reference.beta() * values[Role::c][position] : 0) +
                     (p.bias ? values[Role::bias][subject.call[Role::bias].offset + k] : 0);
    encode(p.type, activated(p.activation, v), &output[position * size_of(p.type)]);
  }
  return output;
}

TEST(ConvReference, AgreesWithTheDefinition) {
  std::set<std::pair<Pass, ImageLayout>> kinds;
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    const auto subject = std::get<Case>(conformance_case(family_named("naive"), gpu(), seed, 40));
    const auto reference = make_reference(subject.problem, subject.call,
                                          static_cast<Inputs>(seed % 3), {subject.accumulates});
    EXPECT_EQ(reference->judge(convolved(subject, *reference), true).fault, "")
        << to_string(subject);
    const auto& p = std::get<Conv>(subject.problem);
    kinds.emplace(p.pass, p.layout);
  }
  EXPECT_EQ(kinds.size(), 6);
}

TEST(ConvReference, OneMadeOfCopiesAgreesTooAndFailsADroppedTerm) {
  for (const std::string rest : {"c=48 k=60 groups=3 bias=1", "c=30 k=32 layout=nhwc"}) {
    for (const WorkloadEntry& entry :
         parse_entries("conv n=5 h=17 w=15 r=3 s=3 pad=1 pass=all " + rest)) {
      SCOPED_TRACE(to_string(entry));
      ASSERT_GT(flops(entry.problem), 2e7);
      const Case subject = dense_case(entry.problem, "", {});
      const auto reference = make_reference(subject.problem, subject.call, Inputs::integer, {});
      EXPECT_EQ(reference->judge(convolved(subject, *reference), true).fault, "");
      // This term is in the last image, which is a copy.
      const auto output = convolved(subject, *reference, 10'000'000);
      for (const bool summed_directly : {true, false})
        EXPECT_THAT(reference->judge(output, summed_directly).fault, HasSubstr("element "));
    }
  }
}

TEST(Reference, AgreesWithTheDefinition) {
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    const auto subject = std::get<Case>(conformance_case(family_named("plain"), gpu(), seed, 20));
    const auto reference = make_reference(subject.problem, subject.call,
                                          static_cast<Inputs>(seed % 3), {subject.accumulates});
    EXPECT_EQ(
        reference->judge(computed(subject, *reference, std::get<Gemm>(subject.problem).k), true)
            .fault,
        "")
        << to_string(subject);
  }
}

TEST(Reference, OneDroppedTermFailsInEveryType) {
  for (const std::string type : {"f32", "f64", "f16", "bf16", "tf32", "i8", "i8 out=i8"}) {
    const Case subject = dense_case(parse_problem("gemm m=12 n=12 k=20000 type=" + type), "", {});
    const auto reference = make_reference(subject.problem, subject.call, Inputs::integer, {});
    EXPECT_EQ(reference->judge(computed(subject, *reference, 20000), true).fault, "") << type;
    EXPECT_THAT(reference->judge(computed(subject, *reference, 19999), true).fault, HasSubstr("C["))
        << type;
  }
}

TEST(Reference, WantsInfinitiesAndNaNsWhereTheyBelongAndNowhereElse) {
  for (const char* text :
       {"gemm m=12 n=12 k=9", "conv n=1 c=2 h=15 w=15 k=4 r=3 s=3 stride=2 pass=bwd-data"}) {
    const Case subject = dense_case(parse_problem(text), "", {});
    const auto reference = make_reference(subject.problem, subject.call, Inputs::non_finite, {});
    const auto right = std::holds_alternative<Gemm>(subject.problem)
                           ? computed(subject, *reference, 9)
                           : convolved(subject, *reference);
    std::vector<double> values(right.size() / 4);
    decode(Type::f32, right.data(), values);
    std::set<int> kinds;
    for (std::size_t i = 0; i < values.size(); ++i) {
      kinds.insert(std::fpclassify(values[i]));
      auto wrong = right;
      encode(Type::f32, std::isnan(values[i]) ? 0 : NAN, &wrong[i * 4]);
      EXPECT_NE(reference->judge(wrong, true).fault, "") << text << ", element " << i;
    }
    EXPECT_THAT(kinds, testing::IsSupersetOf({FP_NORMAL, FP_INFINITE})) << text;
  }
}

TEST(Reference, SeesUnwrittenOutputsStrayWritesAndLostPrecision) {
  Case subject = dense_case(parse_problem("gemm m=5 n=5 k=64"), "", {});
  subject.call = padded_call(subject.problem, 0, 1);
  const auto reference = make_reference(subject.problem, subject.call, Inputs::real, {});
  EXPECT_THAT(reference->judge(reference->contents(Role::c), true).fault, HasSubstr("nan"));
  auto output = computed(subject, *reference, 64);
  output[std::size_t{5} * 4] = std::byte{0};
  EXPECT_THAT(reference->judge(output, true).fault, HasSubstr("outside C, at element 5"));
  output = computed(subject, *reference, 64);
  for (std::size_t i = 0; i < 5; ++i) output[i * 4] = output[i * 4 + 1] = std::byte{0};
  EXPECT_THAT(reference->judge(output, true).fault, HasSubstr("C[0]"));
}

}  // namespace
}  // namespace clsweep
