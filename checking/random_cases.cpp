#include "checking/random_cases.hpp"

#include "checking/awkward_cases.hpp"

namespace clsweep {
namespace {

// The standard distributions differ between libraries, and a seed must mean one case everywhere.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}

  std::mt19937_64& engine() { return engine_; }
  std::int64_t below(std::int64_t limit) { return static_cast<std::int64_t>(engine_() % limit); }
  bool one_in(std::int64_t odds) { return below(odds) == 0; }

 private:
  std::mt19937_64 engine_;
};

void add_weights(Dice& dice, Gemm& problem) {
  problem.weights = static_cast<Weights>(1 + dice.below(weights_names.all.size() - 1));
  problem.type =
      std::array{Type::f32, Type::f16, Type::bf16}.at(dice.below(problem.has_blocks() ? 3 : 1));
  if (!problem.has_blocks()) return;
  problem.b_transposed = problem.layout == Layout::row;
  problem.k = round_up(problem.k, block_of(problem.weights_type()).values) * (1 + dice.below(3));
}

Gemm random_gemm(Dice& dice, const Device& device, std::int64_t max_size, bool aligned) {
  const auto size = [&] {
    const std::int64_t any =
        1 + dice.below(dice.one_in(4) ? std::min<std::int64_t>(9, max_size) : max_size);
    return aligned ? round_up(any, dice.one_in(3) ? 4 : alignment_period) : any;
  };
  Gemm problem{.m = size(), .n = size(), .k = size()};
  if (dice.one_in(5)) problem.k *= 5;
  if (dice.one_in(3)) problem.batch = 2 + dice.below(2);
  problem.type = static_cast<Type>(dice.below(static_cast<int>(Type::i8) + 1));
  if (problem.type == Type::f64 && !device.has("cl_khr_fp64")) problem.type = Type::f32;
  problem.layout = dice.one_in(2) ? Layout::row : Layout::column;
  problem.a_transposed = dice.one_in(2);
  problem.b_transposed = dice.one_in(2);
  if (dice.one_in(4)) add_weights(dice, problem);
  if (problem.type == Type::f16) problem.half_sums = dice.one_in(3);
  if (problem.type == Type::i8) problem.out = static_cast<IntegerOutput>(dice.below(4));
  if (problem.out != IntegerOutput::i32) problem.scale = static_cast<Bias>(dice.below(3));
  if (dice.one_in(2)) problem.constant = dice.one_in(4) ? Constant::a : Constant::b;
  if (dice.one_in(2)) {
    problem.bias = static_cast<Bias>(dice.below(bias_names.all.size()));
    const bool whole = tensor(problem, Role::c).type == Type::i32;
    problem.activation =
        static_cast<Activation>(dice.below(whole ? 3 : activation_names.all.size()));
  }
  return problem;
}

// Among these are filters as large as the image, padding wider than the filter, and strides above
// it.
Direction random_direction(Dice& dice, std::int64_t max_size) {
  Direction d{.image = 1 + dice.below(4 + max_size / 12)};
  d.filter = dice.one_in(6) ? std::min<std::int64_t>(d.image, 9) : 1 + dice.below(4);
  if (dice.one_in(2)) d.stride += dice.below(4);
  if (dice.one_in(4)) d.dilation += dice.below(3);
  if (dice.one_in(2)) d.pad_before = dice.below(d.filter + 2);
  d.pad_after =
      std::max(dice.one_in(2) ? d.pad_before : dice.below(3), d.reach() - d.image - d.pad_before);
  return d;
}

Conv random_conv(Dice& dice, std::int64_t max_size, bool aligned) {
  const auto channels = [&] {
    return dice.one_in(5) ? 1 : round_up(1 + dice.below(4 + max_size / 6), aligned ? 8 : 1);
  };
  Conv problem{.n = 1 + dice.below(3),
               .c = channels(),
               .k = channels(),
               .y = random_direction(dice, max_size),
               .x = random_direction(dice, max_size)};
  // The shapes that special families take must be common.
  const std::int64_t shape = dice.below(6);
  for (Direction* d : {&problem.y, &problem.x}) {
    if (aligned) d->image = round_up(d->image, 4);
    if (shape == 0) *d = {.image = d->image};
    if (shape == 1 || shape == 2)
      *d = {.image = d->image + 2 * shape,
            .filter = 2 * shape + 1,
            .pad_before = d->pad_before,
            .pad_after = d->pad_after};
  }
  if (dice.one_in(4)) {
    problem.groups = problem.k = problem.c;
  } else if (dice.one_in(4)) {
    problem.groups = 2 + dice.below(2);
    problem.c *= problem.groups;
    problem.k *= problem.groups;
  }
  problem.type = std::array{Type::f32, Type::tf32, Type::f16, Type::bf16}.at(dice.below(4));
  problem.layout = dice.one_in(2) ? ImageLayout::nchw : ImageLayout::nhwc;
  problem.pass = static_cast<Pass>(dice.below(3));
  if (problem.pass != Pass::backward_filter) {
    problem.constant_filter = dice.one_in(3);
    problem.bias = dice.one_in(2);
    if (dice.one_in(2))
      problem.activation = static_cast<Activation>(dice.below(activation_names.all.size()));
  }
  return problem;
}

Call random_call(Dice& dice, const Problem& problem, bool aligned) {
  Call call;
  for (const Role role : tensor_roles) {
    const std::int64_t unit = aligned && !dice.one_in(8) ? alignment_period : 1;
    const std::int64_t offset = dice.below(4) * unit;
    call[role] = padded_call(problem, offset, dice.below(4) * unit)[role];
    if (role <= Role::b && dice.one_in(4)) call[role].stride = 0;
  }
  return call;
}

// Drawn for a problem that may be far larger, since a config must be right on any shape.
std::optional<Config> random_config(Dice& dice, const Family& family, Problem problem,
                                    const Device& device) {
  const auto enlarge = [&](std::initializer_list<std::int64_t*> sizes) {
    for (std::int64_t* size : sizes) *size <<= 3 * dice.below(3);
  };
  by_operation(
      problem, [&](Gemm& p) { enlarge({&p.m, &p.n, &p.k}); }, [&](Conv& p) { enlarge({&p.n}); });
  const auto answer = family.offer(problem, device);
  const auto* offer = std::get_if<Offer>(&answer);
  if (offer == nullptr) return std::nullopt;
  const auto point = offer->space.sample(dice.engine());
  return point ? offer->space.config_of(*point) : offer->default_config;
}

// A user's kernel may take one form of problem among hundreds, only some sizes, and only dense
// calls, and its configs need suit only their own sizes. So it is met half way.
Case own_case(Dice& dice, const Family& family, const Device& device, Problem problem,
              bool aligned) {
  auto answer = family.offer(problem, device);
  if (std::holds_alternative<Declined>(answer) && dice.one_in(4)) {
    const auto make_round = [&](std::initializer_list<std::int64_t*> sizes, std::int64_t least) {
      const std::int64_t unit = least << dice.below(3);
      for (std::int64_t* size : sizes) *size = round_up(*size, unit);
    };
    by_operation(
        problem, [&](Gemm& p) { make_round({&p.m, &p.n, &p.k}, 64); },
        [&](Conv& p) { make_round({&p.c, &p.k}, p.groups == p.c ? p.c : 16 * p.groups); });
    answer = family.offer(problem, device);
  }
  if (const auto* declined = std::get_if<Declined>(&answer)) throw Declined(*declined);
  const Offer& offer = std::get<Offer>(answer);
  const auto point = offer.space.sample(dice.engine());
  return as_far_as_taken(
      {problem, random_call(dice, problem, aligned), dice.one_in(2), family.name(),
       point ? offer.space.config_of(*point) : offer.default_config},
      family, device);
}

Case built_in_case(Dice& dice, const Family& family, const Device& device, const Problem& problem,
                   bool aligned) {
  const auto config = random_config(dice, family, problem, device);
  return {problem, random_call(dice, problem, aligned), dice.one_in(2), family.name(),
          config.value_or(Config())};
}

}  // namespace

std::variant<Case, Declined> conformance_case(const Family& family, const Device& device,
                                              std::uint64_t seed, std::int64_t max_size) {
  const int max_draws = family.built_in() ? 2000 : 50'000;
  Dice dice(seed ^ std::stoull(hash_of(family.name()), nullptr, 16));
  std::map<std::string, int> reasons;
  for (int draw = 0; draw < max_draws; ++draw) {
    const bool aligned = dice.one_in(2);
    const Problem problem = by_operation(
        all_operations.at(dice.below(all_operations.size())),
        [&](const Gemm&) -> Problem { return random_gemm(dice, device, max_size, aligned); },
        [&](const Conv&) -> Problem { return random_conv(dice, max_size, aligned); });
    try {
      Case subject = family.built_in() ? built_in_case(dice, family, device, problem, aligned)
                                       : own_case(dice, family, device, problem, aligned);
      programs_of(subject, family, device);
      return subject;
    } catch (const Declined& declined) {
      if (!contains(declined.what(), "another operation")) ++reasons[declined.what()];
    }
  }
  return Declined(
      std::ranges::max_element(reasons, {}, [](const auto& entry) { return entry.second; })->first);
}

}  // namespace clsweep
