#include "tests/support/fixtures.hpp"
#include "tuner/checking/conformance.hpp"
#include "tuner/checking/numbers.hpp"

namespace clsweep {
namespace {

// The product by its definition, from the bytes that a kernel would get, over the first `depth`
// terms.
std::vector<std::byte> computed(const Case& subject, const Reference& reference,
                                std::int64_t depth) {
  const Problem& p = subject.problem;
  std::map<Role, std::vector<double>> values;
  for (const Role role : tensor_roles) {
    const auto bytes = reference.contents(role);
    values[role].resize(bytes.size() / size_of(tensor(p, role).type));
    decode(tensor(p, role).type, bytes.data(), values[role]);
  }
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
    const std::int64_t place = at(Role::c, matrix, i, j, false);
    double v = reference.alpha() * sum +
               (subject.accumulates ? reference.beta() * values[Role::c][place] : 0);
    if (p.bias != Bias::none)
      v += values[Role::bias][subject.call[Role::bias].offset + (p.bias == Bias::per_row ? i : j)];
    const std::array activated{v,
                               std::max(v, 0.0),
                               std::clamp(v, 0.0, 6.0),
                               std::tanh(v),
                               1 / (1 + std::exp(-v)),
                               v * std::erfc(-v / std::sqrt(2)) / 2};
    encode(type, activated.at(static_cast<std::size_t>(p.activation)),
           &output[place * size_of(type)]);
  }
  return output;
}

TEST(Reference, AgreesWithTheDefinition) {
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    const auto subject = std::get<Case>(conformance_case(family_named("plain"), gpu(), seed, 20));
    const Reference reference(subject.problem, subject.call,
                              seed % 2 == 0 ? Inputs::real : Inputs::integer, subject.accumulates);
    EXPECT_EQ(reference.judge(computed(subject, reference, subject.problem.k)).fault, "")
        << to_string(subject);
  }
}

TEST(Reference, OneDroppedTermFailsInEveryType) {
  for (const std::string type : {"f32", "f64", "f16", "bf16", "tf32", "i8", "i8 out=i8"}) {
    const Case subject = dense_case(parse_problem("gemm m=12 n=12 k=20000 type=" + type), "", {});
    const Reference reference(subject.problem, subject.call, Inputs::integer, false);
    EXPECT_EQ(reference.judge(computed(subject, reference, 20000)).fault, "") << type;
    EXPECT_THAT(reference.judge(computed(subject, reference, 19999)).fault, HasSubstr("C["))
        << type;
  }
}

TEST(Reference, SeesUnwrittenOutputsStrayWritesAndLostPrecision) {
  Case subject = dense_case(parse_problem("gemm m=5 n=5 k=64"), "", {});
  subject.call = padded_call(subject.problem, 0, 1);
  const Reference reference(subject.problem, subject.call, Inputs::real, false);
  EXPECT_THAT(reference.judge(reference.contents(Role::c)).fault, HasSubstr("nan"));
  auto output = computed(subject, reference, 64);
  output[std::size_t{5} * 4] = std::byte{0};
  EXPECT_THAT(reference.judge(output).fault, HasSubstr("outside C, at element 5"));
  output = computed(subject, reference, 64);
  for (std::size_t i = 0; i < 5; ++i) output[i * 4] = output[i * 4 + 1] = std::byte{0};
  EXPECT_THAT(reference.judge(output).fault, HasSubstr("C[0]"));
}

}  // namespace
}  // namespace clsweep
