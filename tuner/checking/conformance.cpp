#include "tuner/checking/conformance.hpp"

#include "tuner/worker/pool.hpp"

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

Problem random_problem(Dice& dice, const Device& device, std::int64_t max_size, bool aligned) {
  const auto size = [&] {
    const std::int64_t any = 1 + dice.below(dice.one_in(4) ? std::min<std::int64_t>(9, max_size) : max_size);
    return aligned ? round_up(any, dice.one_in(3) ? 4 : alignment_period) : any;
  };
  Problem problem{.m = size(), .n = size(), .k = size()};
  if (dice.one_in(5)) problem.k *= 5;
  if (dice.one_in(3)) problem.batch = 2 + dice.below(2);
  problem.type = static_cast<Type>(dice.below(static_cast<int>(Type::i8) + 1));
  if (problem.type == Type::f64 && !device.has("cl_khr_fp64")) problem.type = Type::f32;
  problem.i8_output = problem.type == Type::i8 && dice.one_in(2);
  problem.layout = dice.one_in(2) ? Layout::row : Layout::column;
  problem.a_transposed = dice.one_in(2);
  problem.b_transposed = dice.one_in(2);
  if (dice.one_in(2)) {
    problem.bias = static_cast<Bias>(dice.below(bias_names.all.size()));
    const bool whole = tensor(problem, Role::c).type == Type::i32;
    problem.activation = static_cast<Activation>(dice.below(whole ? 3 : activation_names.all.size()));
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
  for (std::int64_t* size : {&problem.m, &problem.n, &problem.k}) *size <<= 3 * dice.below(3);
  const auto answer = family.offer(problem, device);
  const auto* offer = std::get_if<Offer>(&answer);
  if (offer == nullptr) return std::nullopt;
  const auto point = offer->space.sample(dice.engine());
  return point ? offer->space.config_of(*point) : offer->default_config;
}

}  // namespace

std::variant<Case, Declined> conformance_case(const Family& family, const Device& device,
                                              std::uint64_t seed, std::int64_t max_size) {
  constexpr int max_draws = 500;
  Dice dice(seed ^ std::stoull(hash_of(family.name()), nullptr, 16));
  std::string reason = "it offers no config";
  for (int draw = 0; draw < max_draws; ++draw) {
    const bool aligned = dice.one_in(2);
    const Problem problem = random_problem(dice, device, max_size, aligned);
    const auto config = random_config(dice, family, problem, device);
    Case subject{problem, random_call(dice, problem, aligned), dice.one_in(2), family.name(),
                 config.value_or(Config())};
    try {
      programs_of(subject, family, device);
      return subject;
    } catch (const Declined& declined) {
      reason = declined.what();
    }
  }
  return Declined(reason);
}

std::vector<ConformanceResult> run_conformance(const LocalDevice& local, const Family& family,
                                               const ConformanceSettings& settings) {
  std::vector<ConformanceResult> results;
  for (std::int64_t i = 0; i < settings.cases; ++i) {
    const std::uint64_t seed = settings.first_seed + i;
    const auto drawn = conformance_case(family, local.device, seed, settings.max_size);
    if (const auto* declined = std::get_if<Declined>(&drawn)) throw Declined(*declined);
    results.push_back({seed, std::get<Case>(drawn)});
  }
  BuildPool pool(local, {}, settings.jobs);
  for (std::int64_t i = 0; i < settings.cases; ++i) pool.submit(i, results[i].subject);
  Worker worker(local, {});
  while (pool.outstanding() > 0) {
    for (const auto& built : pool.collect(1)) {
      if (!built.report) throw Stopped();
      ConformanceResult& result = results[built.ticket];
      result.report = built.report->ok() ? check_thoroughly(worker, result.subject) : *built.report;
    }
  }
  return results;
}

}  // namespace clsweep
